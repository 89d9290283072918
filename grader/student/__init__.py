"""What `ol` does: work on a student's folder, against a local course or a server."""
