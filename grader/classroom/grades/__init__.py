"""From a module's policy and a student's results to their grade."""
