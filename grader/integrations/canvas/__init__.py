"""Grades in the form that Canvas imports."""
