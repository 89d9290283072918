"""Who sent what, in a folder or in the "download all" zip of a learning system."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.course.model import Module
from grader.integrations.downloads.entries import open_entries
from grader.integrations.downloads.hand_ins import Download, HandIn, Sender
from grader.integrations.downloads.layouts import sort_out

__all__ = ["Download", "HandIn", "Sender", "open_download"]


@contextmanager
def open_download(path: Path, module: Module, layout: str = "auto") -> Iterator[Download]:
    with open_entries(path) as entries:
        yield sort_out(entries, module, layout)
