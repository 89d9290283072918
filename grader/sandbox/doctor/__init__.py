"""`grader doctor`: tries each guard of a runtime for real."""
