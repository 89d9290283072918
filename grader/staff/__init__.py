"""What staff do without a server: grade a download, start a module, export an autograder."""
