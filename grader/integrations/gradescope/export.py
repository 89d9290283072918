"""An autograder zip for Gradescope: two scripts, the course, and this package."""

import io
import re
import zipfile
from importlib.metadata import requires
from pathlib import Path

from grader.course.model import Course, Module

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_SCRIPTS = ("setup.sh", "run_autograder")
_NEEDED_BY_CHECK = {"msgspec", "numpy", "platformdirs", "pytest", "typer"}


def autograder_zip(course: Course, module: Module, ref_deps: bool) -> bytes:
    # Ranges and not pins, since Gradescope's Python may be another than this one.
    requirements = [
        line
        for line in requires("mutation-grader") or ()
        if re.split(r"\W", line)[0] in _NEEDED_BY_CHECK
    ]
    files = {name: (_HERE / name).read_bytes() for name in _SCRIPTS}
    files["requirements.txt"] = "\n".join(requirements).encode()
    files["arguments"] = "\n".join([module.id, *(["--ref-deps"] if ref_deps else [])]).encode()
    files |= {f"course/{path}": content for path, content in course.files.items()}
    files |= {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(_PACKAGE.rglob("*.py"))
        if "_bundled" not in path.relative_to(_PACKAGE).parts
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
