"""Marking by hand: the rubric, the marks, and the queue that staff work through."""
