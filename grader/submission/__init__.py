"""What a student sent: unpacking it, finding the solution in it, and reading its source."""
