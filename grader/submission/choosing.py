"""Tells which of the uploaded files is which of a module's."""

import re

from grader.course.model import SOURCE_ROOT, Course, Module, SolutionFile
from grader.errors import InvalidSubmissionError
from grader.submission.file_names import (
    is_code,
    is_named_like,
    is_notebook,
    is_notebook_for,
    is_python,
    stands_for,
)
from grader.submission.program import only_one
from grader.submission.syntax import not_python
from grader.submission.uploads import File


def within_home(course: Course, module: Module, files: list[File]) -> list[File]:
    """Where modules share a name, each has a folder. Files outside any count if it is empty."""
    if module.home == SOURCE_ROOT:
        return files
    homes = {each.id.casefold() for each in course.modules.values() if each.home != SOURCE_ROOT}

    def home_of(file: File) -> str:
        return next((p for p in map(str.casefold, file.path.parts[-2::-1]) if p in homes), "")

    own = [file for file in files if home_of(file) == module.id.casefold()]
    return own or [file for file in files if not home_of(file)]


def choose_files(
    course: Course, module: Module, files: list[File], any_name: bool, notes: list[str]
) -> dict[str, File]:
    """By the module's names. With `any_name`, the only likely file is the main one."""
    found = {part.file: _by_name(files, module, part, notes) for part in module.parts}
    if any_name and not found[module.manifest.file]:
        others = [*module.given, *(part.file for part in module.parts[1:])]
        rest = [f for f in files if not any(stands_for(f.path.name, _name(n)) for n in others)]
        is_alone = len(files) == 1
        found[module.manifest.file] = _by_content(course, module, rest, is_alone)
    return {name: file for name, file in found.items() if file}


def belongs_to_course(course: Course, file: File) -> bool:
    names = (n for m in course.modules.values() for n in (m.file_name, m.test_file_name))
    name = file.path.name
    return is_code(name) and any(is_named_like(name, each) for each in names)


def is_unwritten(file: File) -> bool:
    """Whether it looks like a stub, in which each function only raises."""
    functions = len(re.findall(rb"\bdef \w", file.content))
    raises = file.content.count(b"raise NotImplementedError")
    return not file.content or (raises >= max(functions, 1) and b"return " not in file.content)


def _by_name(
    files: list[File], module: Module, part: SolutionFile, notes: list[str]
) -> File | None:
    scripts = [file for file in files if stands_for(file.path.name, part.name)]
    notebooks = [file for file in files if is_notebook_for(file.path.name, part.name)]
    # The kind that the reference is of goes first, since the other may be an export or a stub.
    first, second = (notebooks, scripts) if part.cells else (scripts, notebooks)
    if second and all(map(is_unwritten, first)) and not all(map(is_unwritten, second)):
        first, second = second, first
    if first and second:
        notes.append(f"{second[0].name} was not graded, since {first[0].name} is there too.")
    candidates = first or second
    namesakes = [n for n in (*module.references, *module.given) if _name(n) == part.name]
    is_ambiguous = len(namesakes) > 1 or part.name == "__init__.py"
    place = part.file if is_ambiguous or "/" in part.file else f"{module.home}/{part.file}"
    in_place = [f for f in candidates if f"/{f.path.with_suffix('.py')}".endswith(f"/{place}")]
    if is_ambiguous:
        # Only its folder tells it from the others.
        longer = tuple(f"/{name}" for name in namesakes if len(name) > len(part.file))
        candidates = [file for file in in_place if not f"/{file.name}".endswith(longer)]
    elif len({file.content for file in candidates}) > 1 and len(in_place) == 1:
        notes.append(f"Several files could be {part.name}. {in_place[0].name} was taken.")
        return in_place[0]
    return only_one(candidates, _name(part.own_file)) if candidates else None


def _by_content(course: Course, module: Module, files: list[File], is_alone: bool) -> File | None:
    strangers = [file for file in files if not belongs_to_course(course, file)]
    defines = re.compile(rf"(def|class) ({'|'.join(module.manifest.functions)})\b".encode())
    likely = [file for file in strangers if is_code(file.name) and defines.search(file.content)]
    is_preferred = is_notebook if module.parts[0].cells else is_python
    likely = [file for file in likely if is_preferred(file.name)] or likely
    if len(likely) > 1:
        listed = " and ".join(file.name for file in likely[:5])
        raise InvalidSubmissionError(f"{listed} could each be {module.file_name}. Send only one.")
    if likely:
        return likely[0]
    notebooks = [file for file in strangers if is_notebook(file.name)]
    if module.parts[0].cells and len(notebooks) == 1:
        return notebooks[0]
    for file in strangers:
        if is_alone or is_named_like(file.path.name, module.file_name):
            if not is_code(file.name):
                raise not_python(file)
            return file
    return None


def _name(path: str) -> str:
    return path.rpartition("/")[2]
