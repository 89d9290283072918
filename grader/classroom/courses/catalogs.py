"""Tells when two submissions to a module have met the same tests with the same inputs."""

import functools
import re
from dataclasses import dataclass
from importlib.metadata import version

from grader.course.model import Course, Module
from grader.grading.cache import digest

_MAY_DRAW = re.compile(rb"seed|rand|hypothesis", re.IGNORECASE)


@dataclass(frozen=True)
class Catalog:
    key: str
    """It stays the same through a change to a brief, or to a module that is not needed."""
    files: str
    """The same, but it also stays through an upgrade of the grader."""
    may_use_the_seed: bool
    """It errs towards True, which costs only a run."""


def catalog_of(course: Course, module: Module) -> Catalog:
    if (known := _catalogs(course.digest).get(module.id)) is None:
        known = _catalogs(course.digest)[module.id] = _examined(course, module)
    return known


@functools.lru_cache(200)
def _catalogs(course_digest: str) -> dict[str, Catalog]:
    return {}


def _examined(course: Course, module: Module) -> Catalog:
    others = course.modules.keys() - course.with_dependencies([module]).keys()
    apart = tuple(f"{part}/{key}/" for key in others for part in ("reference", "mutants"))
    files = {
        path: content
        for path, content in course.files.items()
        if not (path.startswith(apart) or path.endswith(".md"))
    }
    sources = {path: text for path, text in files.items() if path.endswith((".py", ".ipynb"))}
    own = [text for path, text in sources.items() if not path.startswith("reference/_lib/")]
    code = sources.values() if any(b"_lib" in text for text in own) else own
    # A package may draw from the seeded generators under any name.
    draws = course.has_packages or bool(module.manifest.inputs) or any(map(_MAY_DRAW.search, code))
    # Another release may describe the same failure in other words.
    return Catalog(digest([files, version("mutation-grader")]), digest(files), draws)
