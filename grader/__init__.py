"""A mutation-testing grader. Its public surface is listed in docs/reference.md."""
