"""Reads a file, a zip or a folder on disk as if it were an upload."""

import os
from collections.abc import Iterator
from pathlib import Path

from grader.course.model import SOURCE_ROOT, Course, Module
from grader.errors import InvalidSubmissionError, LimitError, UsageError
from grader.submission.choosing import is_unwritten, within_home
from grader.submission.file_names import (
    is_code,
    is_named_like,
    is_notebook,
    is_notebook_for,
    is_python,
    stands_for,
)
from grader.submission.own_tests import find_tests, may_be_tests
from grader.submission.uploads import (
    MAX_FILES,
    MAX_LOOSE_BYTES,
    MAX_PATH_DEPTH,
    MAX_SOURCE_BYTES,
    MAX_UPLOAD_BYTES,
    File,
    is_litter,
    unpack,
)

# A folder with one of these is skipped: it is a virtual environment, or a course's own module.
_NOT_THEIR_WORK = ("pyvenv.cfg", "module.toml")


def read_uploads(
    path: Path | None, tests: Path | None, course: Course, module: Module
) -> list[File]:
    """The files at `path`. A `tests` file takes the place of any test file among them."""
    uploads = read_path(path, course, module)
    if tests is None:
        return uploads
    others = [file for file in unpack(uploads) if not _is_tests(file, course, module)]
    return others + _read_tests(tests, course, module)


def read_path(path: Path | None, course: Course, module: Module) -> list[File]:
    """A file, a zip or a folder. Without a path: the course's tree here, or else loose files."""
    try:
        if path is None or path.is_dir():
            depth = MAX_PATH_DEPTH if path else _depth_to_read(Path(), module)
            return _with_notebooks(_read_folder(path or Path(), depth), course, module)
        if not is_code(path.name):
            return [read_file(path)]
        return _read_with_neighbours(path, course, module)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _depth_to_read(folder: Path, module: Module) -> int:
    firsts = {Path(name).parts[0] for part in module.parts for name in _either_kind(part.file)}
    homes = {module.home, SOURCE_ROOT}
    has_tree = any((folder / home / first).exists() for home in homes for first in firsts)
    has_package = any((folder / first).is_dir() for first in firsts)
    return MAX_PATH_DEPTH if has_tree or has_package else 0


def _either_kind(file: str) -> tuple[str, str]:
    return file, file.removesuffix(".py") + ".ipynb"


def _with_notebooks(files: list[File], course: Course, module: Module) -> list[File]:
    """Notebooks are large, so only those that could be graded are read."""
    parts = [part for each in (module, *course.dependencies(module)) for part in each.parts]
    scripts = [
        f.path.name
        for f in within_home(course, module, files)
        if is_python(f.name) and not is_unwritten(f)
    ]
    missing = [p.name for p in parts if p.cells or not any(stands_for(n, p.name) for n in scripts)]
    names = (file.path.name for file in files)
    any_name = module.file_name in missing and not any(
        is_notebook_for(n, module.file_name) for n in names
    )
    room, read = MAX_UPLOAD_BYTES - MAX_LOOSE_BYTES, []
    for file in files:
        if any(is_notebook_for(file.path.name, name) for name in missing) or (
            any_name
            and is_notebook(file.name)
            and (room := room - os.lstat(file.origin).st_size) > 0
        ):
            file = _read_notebook(file)
        read.append(file)
    return read


def _read_notebook(unread: File) -> File:
    return read_file(_unless_a_link(Path(unread.origin)), unread.name)


def _unless_a_link(path: Path) -> Path:
    if path.is_symlink():
        # In a checkout that staff grade, a link could point at the reference.
        raise InvalidSubmissionError(f"{path} is a link. Put the file itself there.")
    return path


def _read_tests(path: Path, course: Course, module: Module) -> list[File]:
    """A test file of any name, with its conftest and helpers, in a folder of their own."""
    files = [read_file(path, module.test_file_name)]
    files += [file for file in _read_folder(path.parent, 0, True) if file.name != path.name]
    others = [file for file in files[1:] if not stands_for(file.name, module.test_file_name)]
    found = find_tests(course, module, files[:1] + others)
    assert found is not None
    return [File(f"(tests)/{source.path}", source.code) for source in found.sources.values()]


def read_file(path: Path, name: str | None = None, limit: int = MAX_UPLOAD_BYTES) -> File:
    try:
        with path.open("rb") as stream:
            return File(name or path.name, stream.read(limit + 1), str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def _read_with_neighbours(path: Path, course: Course, module: Module) -> list[File]:
    """The file that was named, with the helpers and dependencies that it would find on disk."""
    part = next((each for each in module.parts if is_named_like(path.name, each.name)), None)
    if not part and any(is_named_like(path.name, m.file_name) for m in course.modules.values()):
        return [read_file(path)]
    absolute, own = path.absolute(), part or module.parts[0]
    places = [f"{module.home}/{own.file}", *([own.file] if module.parts[1:] else [])]
    place = next((p for p in places if absolute.with_suffix(".py").match(p)), "")
    root = absolute.parents[place.count("/")]
    name = absolute.relative_to(root).as_posix()
    beside = _read_folder(root, _depth_to_read(root, module), skip_links=True)
    neighbours = [
        file
        for file in beside
        if file.name != name and is_python(file.name)
        if not (stands_for(file.path.name, own.name) or _is_tests(file, course, module))
    ]
    if neighbours and not part:
        name = _either_kind(module.file_name)[is_notebook(path.name)]
    return [read_file(path, name), *neighbours]


def tests_beside(path: Path, course: Course, module: Module) -> list[str]:
    """The test files that `read_path` leaves out, because `path` names the solution alone."""
    if not (path.is_file() and is_python(path.name)):
        return []
    named = (each for each in path.parent.glob("*[Tt][Ee][Ss][Tt]*.py") if each.is_file())
    files = (read_file(each, limit=MAX_SOURCE_BYTES) for each in named if each != path)
    return sorted(file.origin for file in files if _is_tests(file, course, module))


def _is_tests(file: File, course: Course, module: Module) -> bool:
    return stands_for(file.path.name, module.test_file_name) or may_be_tests(course, module, file)


def _read_folder(root: Path, depth: int, skip_links: bool = False) -> list[File]:
    files = []
    for path in _walk(root, depth):
        if is_notebook(path.name) or path.suffix.lower() == ".pdf":
            files.append(File(path.relative_to(root).as_posix(), b"", str(path)))
        elif not is_python(path.name) or (skip_links and path.is_symlink()):
            continue
        elif _unless_a_link(path).is_file():
            files.append(read_file(path, path.relative_to(root).as_posix(), MAX_SOURCE_BYTES))
        if len(files) > MAX_FILES:
            raise LimitError(f"{root} holds more than {MAX_FILES} files. Name a smaller folder.")
    return files


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_litter(entry.name):
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield folder / entry.name
        elif depth and not any((folder / entry.name / sign).exists() for sign in _NOT_THEIR_WORK):
            yield from _walk(folder / entry.name, depth - 1)
