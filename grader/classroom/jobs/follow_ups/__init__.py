"""What a worker works out after the verdicts, when it has time. None of it touches a grade."""
