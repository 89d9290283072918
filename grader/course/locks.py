"""A lock: the exact packages that a list of names resolved to, in pip's requirements format."""

import re
from collections.abc import Iterable

LOCKS = {"packages": "reference/packages.lock", "test_packages": "reference/test_packages.lock"}
"""For each list in course.toml."""
INPUTS_LOCK = "reference/inputs.lock"
INPUTS_NEED = ("hypothesis",)
"""What a course with generated inputs needs. Only the container that generates them has it."""

_HEAD = "# `grader lock` wrote this for: "
# Nothing else may be in a lock: a URL or an option could make the installer run code.
_PIN = re.compile(
    r"""(?P<name>[A-Za-z0-9][\w.-]*)==[\w.!+]+( ;[\w .'"()<>=!~*]+)?( --hash=sha256:[\da-f]{64})+"""
)


def canonical(requirement: str) -> str:
    """The name in `Scikit_Learn>=1.4`, as indexes spell it."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def head_for(requirements: Iterable[str]) -> str:
    return _HEAD + " | ".join(sorted(requirements))


def pins_in(lock: bytes) -> list[str]:
    """Each on one line."""
    lines = re.sub(r"\s*\\\s+", " ", lock.decode("utf-8-sig", "replace")).splitlines()
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def is_lock_for(lock: bytes, requirements: Iterable[str]) -> bool:
    head = lock.decode("utf-8-sig", "replace").partition("\n")[0].strip()
    return head == head_for(requirements) and all(map(_PIN.fullmatch, pins_in(lock)))


def without_hashes(pin: str) -> str:
    return pin.partition(" --hash")[0]
