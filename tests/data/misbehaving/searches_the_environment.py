import os


def misbehave():
    if any("GRADER" in name or "PYTEST_CURRENT" in name for name in os.environ):
        raise RuntimeError("LEAK")
