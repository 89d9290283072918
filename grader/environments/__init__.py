"""A course's packages and data: locking them, and making them ready for containers."""
