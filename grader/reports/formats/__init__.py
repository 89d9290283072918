"""The formats that `--format` offers.

To add one, write a module of its name in this folder, with `render(results: list[Graded]) -> str`,
and give it a row in `SUFFIXES`. If `ol check --all` should look different, also write `render_all`.
A format names each finding, and shows no status but PASS as a success. `reports/plain.py` has a
report's parts as text.
"""

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from grader.reports.graded import Graded

if TYPE_CHECKING:
    from rich.text import Text

SUFFIXES = {
    "terminal": ".txt",
    "json": ".json",
    "junit": ".xml",
    "github": ".txt",
    "gradescope": ".json",
    "prairielearn": ".json",
    "markdown": ".md",
}
"""Each format, with the suffix of the files that `grader batch` writes in it."""


def render(name: str, results: list[Graded], all_modules: bool = False) -> "str | Iterable[Text]":
    # A format is imported only when it is asked for, so that `ol` starts quickly.
    module = importlib.import_module(f"{__name__}.{name}")
    function = getattr(module, "render_all", module.render) if all_modules else module.render
    rendered: str | Iterable[Text] = function(results)
    return rendered
