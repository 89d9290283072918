"""Makes a course's packages and data ready, before anything is graded."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from grader.course.data import DataFile
from grader.course.locks import canonical
from grader.course.model import Course, Module
from grader.environments import cache, installer
from grader.environments.sides import Tree, sides_of
from grader.errors import BuildError
from grader.sandbox.protocol.messages import SITE
from grader.sandbox.runtimes.base import Runtime

Say = Callable[[str], None]


def needs_building(course: Course) -> bool:
    modules = course.modules.values()
    return course.has_packages or any(each.data_files or each.tests_on_inputs for each in modules)


def build(course: Course, runtime: Runtime | None, say: Say, only: Iterable[Module] = ()) -> None:
    """Does only what is still to do, for all modules or for some with their dependencies."""
    for module in (course.with_dependencies(only) or course.modules).values():
        sides = sides_of(course, module)
        layers = {sides.tests.packages: course.pins, sides.tests.test_packages: course.test_pins}
        layers.setdefault(sides.inputs.test_packages, course.test_pins + course.input_pins)
        for folder, pins in layers.items():
            if folder:
                cache.make_once(folder, partial(_install, pins, say))
        for folder, tree in sides.trees.items():
            cache.make_once(folder, partial(_lay_out, course, tree, say))
        for environment in {sides.solution, sides.tests, sides.shared, sides.inputs}:
            if runtime and environment.folders:
                runtime.prepare(environment, say)


def _install(pins: list[str], say: Say, folder: Path) -> None:
    say(f"Installing {', '.join(dict.fromkeys(map(canonical, pins)))} ...")
    installer.install(pins, folder / SITE)


def _lay_out(course: Course, tree: Tree, say: Say, folder: Path) -> None:
    for name, file in tree.items():
        if not (stored := cache.root() / "files" / file.digest).exists():
            if file.size > 2**24:
                say(f"Storing {name} ({file.size >> 20} MiB) ...")
            _store(course, file, folder / ".copy")
            (folder / ".copy").rename(stored)
        for parent in reversed(Path(name).parents):
            (folder / parent).mkdir(exist_ok=True)
            (folder / parent).chmod(0o755)
        os.link(stored, folder / name)


def _store(course: Course, file: DataFile, path: Path) -> None:
    digest = hashlib.sha256()
    with path.open("wb") as copy:
        for piece in course.pieces(file):
            digest.update(piece)
            copy.write(piece)
    if digest.hexdigest() != file.digest:
        raise BuildError(f"{file.path} changed while it was being read. Try again.")
    path.chmod(0o644)  # A test's copy of it gets this mode too.
