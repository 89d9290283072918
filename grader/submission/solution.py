"""Finds a module's solution among uploaded files, with its helpers and the student's tests."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.sandbox.protocol.messages import Source
from grader.submission.file_names import is_python, stands_for, stem
from grader.submission.static_analysis import Analysis, Violation
from grader.submission.syntax import not_python, parse
from grader.submission.uploads import MAX_SOURCE_BYTES, File, unpack

MAX_CODE_BYTES = 2 * MAX_SOURCE_BYTES


@dataclass
class Solution:
    """One module's file and the helpers that it imports, by import name."""

    sources: dict[str, Source] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_solution(
    course: Course, module: Module, files: list[File], any_name: bool = True
) -> Solution | None:
    """None if there is none. With `any_name`, the only likely file counts whatever its name."""
    solution = Solution()
    main = _choose(files, module.file_name, module.manifest.file, solution.notes)
    main = main or (_by_content(course, module, files) if any_name else None)
    if main is None:
        return None
    if main.path.name != module.file_name:
        solution.notes.append(f"{main.name} was graded as {module.file_name}.")

    package = module.import_name.rpartition(".")[0]
    helpers = _helpers(course, files, main, package)
    waiting = [(module.import_name, main)]
    for name, file in waiting:
        tree = parse(file)
        if file is main and not tree.body:
            wanted = " and ".join(module.manifest.functions)
            raise InvalidSubmissionError(f"{main.name} is empty. It must define {wanted}.")
        analysis = Analysis(tree, module.manifest.functions if file is main else None)
        path = module.path if file is main else file.name
        solution.sources[name] = Source(path, file.content, analysis.demo_imports())
        solution.violations += analysis.violations(
            module.manifest.forbidden, PurePosixPath(path).name
        )
        within = name if file.path.name == "__init__.py" else name.rpartition(".")[0]
        for imported in sorted(analysis.imports(within)):
            beside = f"{package}.{imported}".lstrip(".")
            for helper in _with_parents(imported) + _with_parents(beside):
                if helper in helpers:
                    waiting.append((helper, helpers.pop(helper)))
            if package and any(known == beside for known, _ in waiting[1:]):
                first = imported.partition(".")[0]
                solution.aliases[first] = f"{package}.{first}"
        _check_total_size([file for _, file in waiting])
    return solution


def find_tests(course: Course, module: Module, files: list[File]) -> dict[str, bytes] | None:
    """The student's test file, with the other Python files beside it that it may need."""
    test_file = _choose(files, module.test_file_name, module.test_file_name, [])
    if test_file is None:
        return None
    beside = {
        file.path.stem: file
        for file in files
        if file.path.parent == test_file.path.parent
        and re.fullmatch(r"\w{1,100}\.py", file.path.name)
        and not _belongs_to_course(course, file)
    }
    chosen = {module.test_file_name: test_file}
    waiting = [test_file]
    for file in waiting:
        for name in sorted(Analysis(parse(file), None).imports("") | {"conftest"}):
            if name in beside:
                waiting.append(beside.pop(name))
                chosen[f"{name}.py"] = waiting[-1]
        _check_total_size(waiting)
    return {name: file.content for name, file in chosen.items()}


def files_needed(
    course: Course, module: Module, uploads: list[File], any_name: bool = True
) -> list[File]:
    """The files that grading would read, so that no others are sent. Empty without a solution."""
    files = unpack(uploads)
    modules = (module, *course.dependencies(module))
    names = [module.test_file_name, *(each.file_name for each in modules)]
    try:
        if not (own := find_solution(course, module, files, any_name)):
            return []
        solutions = [own, *(find_solution(course, m, files, False) for m in modules[1:])]
        tests = find_tests(course, module, files) or {}
    except InvalidSubmissionError:
        return files  # Grading will name the cause, and may need any of the files for that.
    used = {source.code for found in solutions if found for source in found.sources.values()}
    used.update(tests.values())
    return [f for f in files if f.content in used or any(stands_for(f.path.name, n) for n in names)]


def missing_file(module: Module) -> str:
    return f"There is no {module.file_name}. Its place is {module.path}."


def _choose(files: list[File], name: str, proper_path: str, notes: list[str]) -> File | None:
    candidates = [file for file in files if stands_for(file.path.name, name)]
    if len({file.content for file in candidates}) <= 1:
        return min(candidates, key=lambda file: file.path.name != name, default=None)
    in_place = [file for file in candidates if f"/{file.name}".endswith(f"/{proper_path}")]
    if len(in_place) == 1 and "/" in proper_path:
        notes.append(f"Several files could be {name}. {in_place[0].name} was taken.")
        return in_place[0]
    listed = " and ".join(file.name for file in candidates[:5])
    raise InvalidSubmissionError(f"{listed} could each be {name}, and they differ. Send only one.")


def _by_content(course: Course, module: Module, files: list[File]) -> File | None:
    strangers = [file for file in files if not _belongs_to_course(course, file)]
    defines = re.compile(rf"(def|class) ({'|'.join(module.manifest.functions)})\b".encode())
    likely = [file for file in strangers if is_python(file.name) and defines.search(file.content)]
    if len(likely) > 1:
        listed = " and ".join(file.name for file in likely[:5])
        raise InvalidSubmissionError(f"{listed} could each be {module.file_name}. Send only one.")
    if likely:
        return likely[0]
    for file in strangers:
        if len(files) == 1 or stem(file.path.name) == stem(module.file_name):
            if not is_python(file.name):
                raise not_python(file)
            return file
    return None


def _belongs_to_course(course: Course, file: File) -> bool:
    names = (n for m in course.modules.values() for n in (m.file_name, m.test_file_name))
    return any(stands_for(file.path.name, name) for name in names)


def _helpers(course: Course, files: list[File], main: File, package: str) -> dict[str, File]:
    """Other Python files, by the name under which the solution could import them."""
    root = package.partition(".")[0]
    taken = {module.import_name for module in course.modules.values()}
    helpers = {}
    for file in files:
        if file is main or file.path.suffix != ".py" or _belongs_to_course(course, file):
            continue
        if file.path.is_relative_to(main.path.parent):
            parts = (*package.split("."), *file.path.relative_to(main.path.parent).parts)
        elif root in file.path.parts[:-1]:
            parts = file.path.parts[file.path.parts.index(root) :]
        else:
            continue
        name = ".".join(filter(None, parts)).removesuffix(".py").removesuffix(".__init__")
        # A student's copy of the course's public files or packages gives way to the course's own.
        if "_lib" not in parts and not any(f"{t}.".startswith(f"{name}.") for t in taken):
            helpers[name] = file
    return helpers


def _with_parents(name: str) -> list[str]:
    parts = name.split(".")[:20]
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _check_total_size(files: list[File]) -> None:
    if sum(len(file.content) for file in files) > MAX_CODE_BYTES:
        raise InvalidSubmissionError(
            f"{files[0].name} and its helpers are larger than {MAX_CODE_BYTES >> 20} MiB together."
        )
