"""What a container has beyond Python, NumPy and pytest."""

from dataclasses import dataclass
from pathlib import Path

from grader.sandbox.protocol.messages import MAX_TASKS, MEMORY_BYTES

TESTS_GROUP = 65520
"""A group id that Debian leaves unassigned. Under root, only it may enter the tests' folders."""


@dataclass(frozen=True)
class Environment:
    """Each folder is named after its contents, which never change."""

    packages: Path | None = None
    test_packages: Path | None = None
    data: Path | None = None
    is_for_tests: bool = False
    """It has something that a solution must not reach."""
    preloaded: tuple[str, ...] = ()
    """Modules for the warden to import, so that no task waits for them."""
    memory_bytes: int = MEMORY_BYTES
    max_tasks: int = MAX_TASKS

    @property
    def folders(self) -> dict[str, Path]:
        """By their names in a container's root."""
        named = {"packages": self.packages, "test_packages": self.test_packages, "data": self.data}
        return {name: folder for name, folder in named.items() if folder}


BARE = Environment()
