"""What a course's author does without a server."""
