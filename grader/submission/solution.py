"""Finds a module's solution among uploaded files, with its helpers."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import msgspec

from grader.course.model import SOURCE_ROOT, Course, Module, SolutionFile, import_name_of
from grader.course.notebooks import Cells
from grader.errors import InvalidSubmissionError
from grader.sandbox.protocol.messages import Source
from grader.submission.choosing import belongs_to_course, choose_files, within_home
from grader.submission.file_names import import_name, is_notebook
from grader.submission.notebooks import in_cells, notes_on, read_notebook
from grader.submission.program import Helpers, Program, read_solution
from grader.submission.static_analysis import Violation
from grader.submission.uploads import File

_EXCUSES_SHOWN = 3


@dataclass
class Solution:
    """One module's files and the helpers that they import, by import name."""

    sources: dict[str, Source] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    demos: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """Each file's statements that run at import, although the graded functions need none."""
    notebooks: dict[str, Cells] = field(default_factory=dict)
    """By the names that reports call them."""
    uploads: list[File] = field(default_factory=list)
    """The files that it was read from."""

    def leave_out_demos(self) -> None:
        for name, demo in self.demos.items():
            self.sources[name] = msgspec.structs.replace(self.sources[name], left_out=demo)
        self.demos.clear()


def find_solution(
    course: Course, module: Module, files: list[File], any_name: bool = True
) -> Solution | None:
    """None if there is none. With `any_name`, the only likely file counts whatever its name."""
    solution, everything, files = Solution(), files, within_home(course, module, files)
    if not (chosen := choose_files(course, module, files, any_name, solution.notes)):
        return None
    parts = [module.part(name) for name in chosen]
    code = {part.import_name: _as_python(chosen[part.file], solution) for part in parts}
    others = [file for file in files if not any(file is each for each in chosen.values())]
    helpers = _helpers(course, module, others, chosen[parts[0].file], parts[0])
    helpers |= {part.import_name: [code[part.import_name]] for part in parts[1:]}
    graded = {part.import_name: part.interface.graded or part.functions for part in parts}
    try:
        main = code[parts[0].import_name]
        program = read_solution(graded, main, helpers, module.manifest.forbidden)
    except InvalidSubmissionError as invalid:
        if invalid.file in solution.notebooks:
            raise InvalidSubmissionError(in_cells(str(invalid), solution.notebooks)) from invalid
        raise
    solution.uploads = [
        *chosen.values(),
        *(p.file for n, p in program.parts.items() if n not in code),
    ]
    _add_sources(solution, module, program)
    if len(files) < len(everything):
        solution.notes += _outside_its_home(module, everything, files)
    solution.notes += _changed_but_given(module, others)
    return solution


def missing_file(module: Module) -> str:
    file = PurePosixPath(module.parts[0].own_file)
    return f"There is no {file.name}. Its place is {module.home}/{file}."


def by_import_name(named: list[tuple[str, File]]) -> Helpers:
    """A file that has its own name goes before any that were renamed on their way."""
    exact = {name for name, file in named if file.path.name == f"{import_name(file.path.name)}.py"}
    helpers: Helpers = {}
    for name, file in named:
        if name not in exact or file.path.name == f"{import_name(file.path.name)}.py":
            helpers.setdefault(name, []).append(file)
    return helpers


def _as_python(file: File, solution: Solution) -> File:
    if not is_notebook(file.name):
        return file
    script = read_notebook(file)
    name = file.path.name[: file.path.name.lower().rindex(".ipynb")] + ".ipynb"
    notes = notes_on(script, name)
    if script.broken and not any(line[:1] not in b"#" for line in script.code.splitlines()):
        raise InvalidSubmissionError(notes[0].removesuffix(" The cell was skipped."))
    solution.notes += notes
    solution.notebooks[name] = script.cells
    return File(name, script.code)


def _add_sources(solution: Solution, module: Module, program: Program) -> None:
    solution.aliases = program.aliases
    places = {part.import_name: PurePosixPath(module.home, part.file) for part in module.parts}
    excused = []
    for name, part in program.parts.items():
        file, was_a_notebook = part.file, part.file.name in solution.notebooks
        path = places.get(name, file.path)
        path = path.with_name(file.name) if was_a_notebook else path
        proper = path.name if name in places else f"{import_name(file.path.name)}.py"
        if file.path.name != proper:
            solution.notes.append(f"{file.name} was graded as {proper}.")
        source = Source(str(path), file.content, part.optional, is_notebook=was_a_notebook)
        solution.sources[name] = source
        solution.demos |= {name: part.demo} if part.demo else {}
        solution.violations += [replace(each, file=path.name) for each in part.violations]
        excused += sorted((path.name, each.line, each.name) for each in part.excused)
    solution.notes += [
        f"{file}, line {line}: {name} is forbidden. It costs nothing as long as the graded "
        "functions do not reach this line."
        for file, line, name in excused[:_EXCUSES_SHOWN]
    ]
    for name in (name for name in places if name not in solution.sources):
        solution.sources[name] = Source(str(places[name]), b"")
        solution.notes.append(f"There is no {places[name].name}, so it was graded as empty.")


def _changed_but_given(module: Module, files: list[File]) -> list[str]:
    return [
        f"Your changes to {name} were not used: the course gives that file, and has its own copy."
        for name, code in module.given.items()
        if any(f"/{f.name}".endswith(f"/{name}") and _differ(f.content, code) for f in files)
    ]


def _outside_its_home(module: Module, everything: list[File], taken: list[File]) -> list[str]:
    """It may be from before another module took the same name."""
    old = {f"{SOURCE_ROOT}/{part.own_file}" for part in module.parts} - {f.name for f in taken}
    names = sorted(old.intersection(file.name for file in everything))
    return [f"{name} was not graded: this module's files are in {module.home}." for name in names]


def _differ(theirs: bytes, ours: bytes) -> bool:
    return len(theirs) > 2 * len(ours) + 100 or theirs.split() != ours.split()


def _helpers(
    course: Course, module: Module, files: list[File], main: File, part: SolutionFile
) -> Helpers:
    """Other Python files, by the name under which the solution could import them."""
    package = ".".join(PurePosixPath(part.file).parent.parts)
    root = package.partition(".")[0]
    taken = {each.import_name for each in course.modules.values()}
    for each in (module, *course.dependencies(module)):
        taken.update(map(import_name_of, [*each.references, *each.given]))
    named = []
    for file in files:
        if not import_name(file.path.name) or belongs_to_course(course, file):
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
