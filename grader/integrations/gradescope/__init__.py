"""The autograder that runs on Gradescope: its two scripts, and the zip that holds them."""
