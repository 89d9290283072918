"""What `grader serve --demo` shows."""
