"""Changing who is in a course: roles, dropping, erasing, and importing a roster."""
