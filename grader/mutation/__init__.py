"""Work with mutants: generating them, auditing a catalog, and scoring a student's tests."""
