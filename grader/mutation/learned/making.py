"""Turns a wrong program into a mutant, with a witness of how it fails."""

import importlib.util
from collections.abc import Collection
from dataclasses import dataclass

import msgspec
import tomli_w

from grader.course.manifests import Edit, KnownFailure, MutantManifest, Witness
from grader.course.model import Course, Module, Mutant
from grader.errors import InvalidSubmissionError, SandboxError, UsageError
from grader.grading.cache import digest
from grader.grading.engine import Grader, Request
from grader.grading.feedback.recognising import as_known
from grader.grading.feedback.signatures import failures
from grader.grading.report import Report, Status
from grader.mutation.learned.anonymous import anonymous
from grader.mutation.student_tests import scorer, why_no_untrusted_mutants
from grader.sandbox.host.pool import Pool
from grader.submission.limited import TooCostlyError
from grader.submission.solution import find_solution
from grader.submission.uploads import File, unpack

MAX_CODE_CHARS = 40_000


@dataclass(frozen=True)
class LearnedMutant:
    code: str
    killed_by: tuple[str, ...]
    witnesses: tuple[Witness, ...] = ()
    """Without one, it scores tests but names nobody's mistake."""

    @property
    def id(self) -> str:
        return learned_id(self.code.encode())

    def path(self, module: Module) -> str:
        return f"mutants/{module.id}/{self.id}.toml"

    def toml(self, module: Module, title: str, hint: str) -> str:
        manifest = MutantManifest(
            title=title,
            hint=hint,
            killed_by=self.killed_by,
            edits=(Edit(importlib.util.decode_source(module.reference), self.code),),
            witnesses=self.witnesses,
            untrusted=True,
        )
        return tomli_w.dumps(_as_written(manifest), multiline_strings=True)


def learned_id(code: bytes) -> str:
    return f"class-{digest(code)[:6]}"


def for_scoring(module: Module, code: bytes) -> Mutant:
    manifest = MutantManifest(title="", hint="", killed_by=(), edits=(), untrusted=True)
    return Mutant(learned_id(code), manifest, code, module.manifest.file)


def learn(
    pool: Pool,
    course: Course,
    module: Module,
    uploads: list[File],
    failing: Collection[str],
    hidden: Collection[str],
) -> LearnedMutant:
    """`failing` are the tests that the program fails. Raises UsageError if it cannot be one."""
    if problem := why_no_untrusted_mutants(course, module):
        raise UsageError(problem)
    code = _code_of(course, module, uploads)
    report = _graded(pool, course, module, code.encode())
    failed = failures(report)
    if {test.name for test in failed} != set(failing):
        raise UsageError("Its code fails other tests when it runs alone, without its comments.")
    shown = [test for test in failed if test.name not in hidden] or failed
    # A test that draws its inputs fails in another way for each student.
    again = {*map(as_known, failures(_graded(pool, course, module, code.encode(), seed=1)))}
    known = [each if each in again else KnownFailure(each.test) for each in map(as_known, failed)]
    witnesses = (Witness(failures=tuple(known)),) if any(each.gives for each in known) else ()
    return LearnedMutant(code, tuple(test.name for test in shown), witnesses)


def _code_of(course: Course, module: Module, uploads: list[File]) -> str:
    try:
        solution = find_solution(course, module, unpack(uploads))
        if solution is None or len(solution.sources) > 1:
            raise UsageError("Its code is in several files, and a mutant has one.")
        name = module.import_name
        code = anonymous(solution.sources[name].code, solution.demos.get(name, ()))
    except (InvalidSubmissionError, TooCostlyError, RecursionError) as error:
        raise UsageError("Its code cannot be read within the limits.") from error
    if len(code) > MAX_CODE_CHARS:
        raise UsageError(f"Its code has more than {MAX_CODE_CHARS:,} characters.")
    return code


def _graded(pool: Pool, course: Course, module: Module, code: bytes, seed: int = 0) -> Report:
    report = Grader(course, pool, scorer).grade(Request(module, [File(module.path, code)], seed))
    if report.status == Status.ERROR:
        raise SandboxError(f"a mutant of {module.id} could not be graded")
    return report


def _as_written(struct: msgspec.Struct) -> dict[str, object]:
    """Without the keys that have their defaults, as an author would write it."""
    written: dict[str, object] = {}
    for field in msgspec.structs.fields(struct):
        value = getattr(struct, field.name)
        if isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
            written[field.name] = [_as_written(each) for each in value]
        elif field.required or (value and value != field.default):
            written[field.name] = msgspec.to_builtins(value)
    return written
