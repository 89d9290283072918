"""The course that a server uses, and how a changed one is taken up."""
