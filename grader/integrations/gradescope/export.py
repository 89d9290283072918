"""An autograder zip for Gradescope: two scripts, the course, and this package."""

import re
from importlib.metadata import requires
from pathlib import Path

from grader.course.archive import add_course, add_file, new_archive
from grader.course.model import Course, Module

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_SCRIPTS = ("setup.sh", "run_autograder")
_NEEDED_BY_CHECK = {"msgspec", "nbformat", "numpy", "platformdirs", "pytest", "typer", "uv"}


def write_autograder(output: Path, course: Course, module: Module, ref_deps: bool) -> None:
    # Ranges and not pins, since Gradescope's Python may be another than this one.
    requirements = [
        line
        for line in requires("mutation-grader") or ()
        if re.split(r"\W", line)[0] in _NEEDED_BY_CHECK
    ]
    files = {name: (_HERE / name).read_bytes() for name in _SCRIPTS}
    files["requirements.txt"] = "\n".join(requirements).encode()
    files["arguments"] = "\n".join([module.id, *(["--ref-deps"] if ref_deps else [])]).encode()
    files |= {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(_PACKAGE.rglob("*.py"))
        if "_bundled" not in path.relative_to(_PACKAGE).parts
    }
    with new_archive(output) as archive:
        for name, content in files.items():
            add_file(archive, name, [content], 0o755 if name in _SCRIPTS else 0o644)
        add_course(archive, course, "course")
