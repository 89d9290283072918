"""Makes a course's mutant out of a student's program."""
