"""A class's submissions, compared with each other."""
