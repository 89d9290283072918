"""Libraries that a container may lack, and that take long to import."""

from typing import Any

from .names import library


class _Lazy:
    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return getattr(library(self.__name), attribute)


def lazy(name: str) -> Any:
    """Stands for a library, which is imported when it is first used."""
    return _Lazy(name)
