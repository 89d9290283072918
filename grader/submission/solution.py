"""Finds a module's solution among uploaded files, with its helpers."""

import re
from dataclasses import dataclass, field, replace

import msgspec

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.sandbox.protocol.messages import Source
from grader.submission.file_names import import_name, is_named_like, is_python, stands_for
from grader.submission.program import Helpers, only_one, read_solution
from grader.submission.static_analysis import Violation
from grader.submission.syntax import not_python
from grader.submission.uploads import File

_EXCUSES_SHOWN = 3


@dataclass
class Solution:
    """One module's file and the helpers that it imports, by import name."""

    sources: dict[str, Source] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    demos: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """Each file's statements that run at import, although the graded functions need none."""

    def leave_out_demos(self) -> None:
        for name, demo in self.demos.items():
            self.sources[name] = msgspec.structs.replace(self.sources[name], left_out=demo)
        self.demos.clear()


def find_solution(
    course: Course, module: Module, files: list[File], any_name: bool = True
) -> Solution | None:
    """None if there is none. With `any_name`, the only likely file counts whatever its name."""
    solution = Solution()
    main = _choose(files, module, solution.notes)
    main = main or (_by_content(course, module, files) if any_name else None)
    if main is None:
        return None
    helpers = _helpers(course, files, main, module.import_name.rpartition(".")[0])
    graded = module.interface.graded or module.manifest.functions
    program = read_solution(module.import_name, main, helpers, graded, module.manifest.forbidden)
    solution.aliases = program.aliases
    excused = []
    for name, part in program.parts.items():
        file = part.file
        path = module.path if name == module.import_name else file.name
        proper = module.file_name if path == module.path else f"{import_name(file.path.name)}.py"
        if file.path.name != proper:
            solution.notes.append(f"{file.name} was graded as {proper}.")
        solution.sources[name] = Source(path, file.content, part.optional)
        solution.demos |= {name: part.demo} if part.demo else {}
        shown = path.rpartition("/")[2]
        solution.violations += [replace(each, file=shown) for each in part.violations]
        excused += sorted((shown, each.line, each.name) for each in part.excused)
    solution.notes += [
        f"{file}, line {line}: {name} is forbidden. It costs nothing as long as the graded "
        "functions do not reach this line."
        for file, line, name in excused[:_EXCUSES_SHOWN]
    ]
    return solution


def missing_file(module: Module) -> str:
    return f"There is no {module.file_name}. Its place is {module.path}."


def belongs_to_course(course: Course, file: File) -> bool:
    names = (n for m in course.modules.values() for n in (m.file_name, m.test_file_name))
    name = file.path.name
    return is_python(name) and any(is_named_like(name, each) for each in names)


def by_import_name(named: list[tuple[str, File]]) -> Helpers:
    """A file that has its own name goes before any that were renamed on their way."""
    exact = {name for name, file in named if file.path.name == f"{import_name(file.path.name)}.py"}
    helpers: Helpers = {}
    for name, file in named:
        if name not in exact or file.path.name == f"{import_name(file.path.name)}.py":
            helpers.setdefault(name, []).append(file)
    return helpers


def _choose(files: list[File], module: Module, notes: list[str]) -> File | None:
    name, proper_path = module.file_name, module.manifest.file
    if not (candidates := [file for file in files if stands_for(file.path.name, name)]):
        return None
    in_place = [file for file in candidates if f"/{file.name}".endswith(f"/{proper_path}")]
    if len({file.content for file in candidates}) > 1 and len(in_place) == 1 and "/" in proper_path:
        notes.append(f"Several files could be {name}. {in_place[0].name} was taken.")
        return in_place[0]
    return only_one(candidates, name)


def _by_content(course: Course, module: Module, files: list[File]) -> File | None:
    strangers = [file for file in files if not belongs_to_course(course, file)]
    defines = re.compile(rf"(def|class) ({'|'.join(module.manifest.functions)})\b".encode())
    likely = [file for file in strangers if is_python(file.name) and defines.search(file.content)]
    if len(likely) > 1:
        listed = " and ".join(file.name for file in likely[:5])
        raise InvalidSubmissionError(f"{listed} could each be {module.file_name}. Send only one.")
    if likely:
        return likely[0]
    for file in strangers:
        if len(files) == 1 or is_named_like(file.path.name, module.file_name):
            if not is_python(file.name):
                raise not_python(file)
            return file
    return None


def _helpers(course: Course, files: list[File], main: File, package: str) -> Helpers:
    """Other Python files, by the name under which the solution could import them."""
    root = package.partition(".")[0]
    taken = {module.import_name for module in course.modules.values()}
    named = []
    for file in files:
        if file is main or not import_name(file.path.name) or belongs_to_course(course, file):
            continue
        folder = file.path.parent
        if folder.is_relative_to(main.path.parent):
            parts = (*package.split("."), *folder.relative_to(main.path.parent).parts)
        elif root in folder.parts:
            parts = folder.parts[folder.parts.index(root) :]
        else:
            continue
        parts += (import_name(file.path.name),)
        name = ".".join(filter(None, parts)).removesuffix(".__init__")
        # A student's copy of the course's public files or packages gives way to the course's own.
        if "_lib" not in parts and not any(f"{t}.".startswith(f"{name}.") for t in taken):
            named.append((name, file))
    return by_import_name(named)
