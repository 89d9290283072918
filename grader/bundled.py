"""Finds the folders that ship with the grader: the bundled course and the Docker files."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(name: str = "") -> Path:
    """A shipped folder lies inside the package in a wheel, beside it in a checkout."""
    in_wheel = _PACKAGE / "_bundled"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / name
