"""Mutants made by machine: to prove a catalog sound, or to probe a student's own tests."""
