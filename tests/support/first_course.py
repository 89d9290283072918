"""Five tasks of a first course, with catalogs of plain asserts and a model-written class."""

import tomllib

from tests.support.courses import one_module
from tests.support.paths import DATA

TASKS = {folder.name: folder for folder in sorted((DATA / "first_course").iterdir())}


def course_of(task):
    return one_module(*((TASKS[task] / name).read_text() for name in ("solution.py", "catalog.py")))


def class_of(task):
    """Each program has its `source`, and its model-labelled `mistakes`."""
    return tomllib.loads((TASKS[task] / "class.toml").read_text())["programs"]
