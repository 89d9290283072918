"""Finds the tests that a student sent with a solution."""

import re
from dataclasses import dataclass

from grader.course.model import Course, Module
from grader.sandbox.protocol.messages import Source, Suite
from grader.submission.choosing import belongs_to_course, within_home
from grader.submission.file_names import import_name, is_python, stands_for
from grader.submission.program import only_one, read_tests
from grader.submission.solution import by_import_name
from grader.submission.uploads import File

_UNSCORED_SHOWN = 3


@dataclass(frozen=True)
class StudentTests:
    sources: dict[str, Source]
    """The test files, their conftest and their helpers, by import name."""
    targets: list[str]
    notes: list[str]

    def suite(self, select: tuple[str, ...] | None, stop_at_first_failure: bool = False) -> Suite:
        """pytest looks for files on disk, so it gets empty ones. Their code comes from memory."""
        files = {f"{name}.py": b"" for name in (*self.targets, "conftest") if name in self.sources}
        return Suite(
            files,
            tuple(f"{name}.py" for name in self.targets),
            select,
            stop_at_first_failure=stop_at_first_failure,
            explain_asserts=select is None,
        )


def find_tests(course: Course, module: Module, files: list[File]) -> StudentTests | None:
    """The student's test file, with the other Python files beside it that it needs."""
    files = within_home(course, module, files)
    proper = [file for file in files if stands_for(file.path.name, module.test_file_name)]
    likely = [file for file in files if may_be_tests(course, module, file) and file not in proper]
    stem = module.file_name.removesuffix(".py").lower()
    of_a_part = [f for p in module.parts[1:] for f in likely if f.path.name == f"test_{p.name}"]
    named = [file for file in likely if stem in file.path.name.lower()]
    candidates = proper or named or of_a_part[:1] or likely
    if not candidates:
        return None
    main = only_one(candidates, module.test_file_name)
    beside = [
        (import_name(file.path.name), file)
        for file in files
        if file.path.parent == main.path.parent and file is not main
        if not belongs_to_course(course, file)
    ]
    helpers = by_import_name([(name, file) for name, file in beside if name])
    # A module of several files may have a test file for each.
    others = (f"test_{part.name.removesuffix('.py')}" for part in module.parts[1:])
    targets = [module.test_file_name.removesuffix(".py")]
    targets += [name for name in dict.fromkeys(others) if name in helpers and name not in targets]
    parts = read_tests(targets, main, helpers).parts
    used = {part.file.content for part in parts.values()}
    notes = [] if proper else [f"{main.name} was scored as {module.test_file_name}."]
    unscored = [file.name for file in likely if file.content not in used][:_UNSCORED_SHOWN]
    notes += [f"{name} was not scored: only {main.name} is." for name in unscored]
    sources = {
        name: Source(f"{name}.py", part.file.content, part.optional, part.demo, is_test=True)
        for name, part in parts.items()
    }
    return StudentTests(sources, targets, notes)


def may_be_tests(course: Course, module: Module, file: File) -> bool:
    """Whether a file such as `qr_test.py` or `tests.py` holds tests of this module."""
    name = file.path.name
    is_named_so = re.search("test|check|verif", name, re.IGNORECASE)
    if not (is_python(name) and is_named_so) or import_name(name) == "conftest":
        return False
    words = "|".join(w for p in module.parts for w in (p.name.removesuffix(".py"), *p.functions))
    return bool(
        not belongs_to_course(course, file)
        and b"def test" in file.content
        and re.search(rf"\b({words})\b".encode(), file.content)
    )
