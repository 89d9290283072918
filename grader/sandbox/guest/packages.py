"""The course's packages, by the names under which they are imported. The runner fills these in."""

shared: set[str] = set()
"""Those that both sides have."""
for_tests_alone: set[str] = set()
"""Those that this side has, and a solution's side lacks."""


def is_installed(module: str) -> bool:
    package = module.partition(".")[0]
    return package in shared or package in for_tests_alone
