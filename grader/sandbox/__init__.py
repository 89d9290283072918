"""Runs a test suite against code in containers. It knows nothing of courses.

`host` runs in the grader's process, `guest` inside a container, and `protocol` is what they say
to each other. `runtimes` start containers, and `doctor` tries their guards.
"""
