"""A module that is being made or renewed. Its files are written only once it has been proved."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import tomli_w

from grader.authoring.first_mutants import first_mutants
from grader.authoring.writing import write_course
from grader.course.data import DataFile, pieces_of
from grader.course.loading import course_from
from grader.course.model import COLLECTED, Course, is_generated
from grader.environments.building import Say, build
from grader.mutation.audit import STUB_PASSES, Audit, Auditor, Depth, OnStep
from grader.mutation.comparison import Comparison
from grader.sandbox.host.pool import Pool

_SEEDS = 3
_COLLECTED_HEAD = "# What pytest finds beyond what is written out. `grader renew` writes this.\n"


class Draft:
    def __init__(
        self, folder: Path, module_id: str, files: dict[str, bytes], origins: Mapping[str, Path]
    ) -> None:
        """`files` are the whole course's. `origins` says where its new data files are now."""
        self._folder = folder
        self.cautions: list[str] = []
        self._files = dict(files)
        self._origins = origins
        self._id = self.course(is_draft=True).module(module_id).id

    def course(self, is_draft: bool = False) -> Course:
        return course_from(self._files, self._folder, is_draft, self._read_data)

    def _read_data(self, file: DataFile) -> Iterator[bytes]:
        return pieces_of(self._origins.get(file.path, self._folder / file.path))

    def prove(self, pool: Pool, on_step: OnStep, quick: bool, say: Say) -> Audit:
        course = self.course(is_draft=True)
        build(course, pool.runtime, say, [course.modules[self._id]])
        if problem := self._find_tests(pool):
            return Audit(self.course(is_draft=True).modules[self._id], _SEEDS, [problem])
        course = self.course(is_draft=True)
        module = course.modules[self._id]
        names = {test.name for test in module.tests}
        generated = [m for m in module.mutants if is_generated(m.id) and not m.manifest.witnesses]
        # Named mutants and marks of equivalence are the author's to mend, with `grader audit`.
        checked = [m for m in generated if names.issuperset(m.manifest.killed_by)]
        equivalents = type(module.equivalents)(module.equivalents.exception_text_is_free)
        only_ours = replace(
            module, mutants=tuple(checked), stale_mutants=(), equivalents=equivalents
        )
        course = replace(course, modules=course.modules | {self._id: only_ours})
        depth: Depth = "no mutants" if quick else "compare"
        audit = Auditor(course, only_ours, pool).audit(_SEEDS, False, on_step, depth)

        reasons = {judgement.reason for judgement in audit.named.values()}
        # The stub may rightly hold what is tested, such as a docstring. An empty file cannot.
        if STUB_PASSES in audit.problems:
            empty = Comparison(course, only_ours, pool).graded(
                dict.fromkeys(module.references, b""), names
            )
            reasons |= set() if all(map(empty.passed, names)) else {STUB_PASSES}
            self.cautions.append(
                f"{STUB_PASSES} Students would pass with the file that they start from."
            )
        audit = replace(audit, problems=[each for each in audit.problems if each not in reasons])
        kept = [m for m in checked if m.id in audit.named and not audit.named[m.id].reason]
        for key in {*module.stale_mutants, *(m.id for m in generated if m not in kept)}:
            del self._files[f"mutants/{self._id}/{key}.toml"]
        taken = [m for m in module.mutants if m in kept or m not in generated]
        self._files |= first_mutants(audit, taken, self._files)
        if not (audit.problems or audit.on_reference):
            self.course()
        return audit

    def write(self) -> Iterator[str]:
        return write_course(self._folder, self._files, self._origins)

    def _find_tests(self, pool: Pool) -> str:
        """Ask pytest, since a catalog may generate tests. Returns what is wrong, if anything."""
        path = f"reference/{self._id}/{COLLECTED}"
        self._files.pop(path, None)
        course = self.course(is_draft=True)
        module = course.modules[self._id]
        run = Comparison(course, module, pool).plain(module.references, None)
        if not run.collected:
            why = run.stopped.message if run.stopped else "pytest finds no test."
            return f"{', '.join(module.test_files)} cannot run on the solution: {why}"
        written = [*(test.name for test in module.written_tests), *module.manifest.tests]
        collected = {
            "more": [name for name in run.collected if name not in {t.name for t in module.tests}],
            "fewer": [name for name in dict.fromkeys(written) if name not in run.collected],
            "skipped": [name for name in run.collected if run.outcome(name).skipped],
        }
        marks = {"marks": msgspec.to_builtins(run.marks)} if run.marks else {}
        if any(collected.values()) or marks:
            self._files[path] = (_COLLECTED_HEAD + tomli_w.dumps(collected | marks)).encode()
        return ""
