"""`ol` for students and `grader` for staff. Commands import what they need when they run."""
