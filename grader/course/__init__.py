"""Loading and checking a course: any folder with `reference/` and `mutants/`."""
