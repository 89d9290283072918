"""The audit: proves a module's catalog with mutants, and that grading agrees with plain pytest."""

import contextlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, Literal

from grader.course.model import Course, Module, Mutant
from grader.course.stub import stubs
from grader.errors import CourseError, InvalidSubmissionError
from grader.grading.catalog import catalog_suite, counting, names_of_tests, witness_tests, written
from grader.grading.feedback.diagnosis import diagnose, witness_symptoms
from grader.grading.reference_runs import own_tasks
from grader.grading.skips import outdated_skips
from grader.grading.tasks import Code
from grader.mutation.cache import JudgementCache
from grader.mutation.comparison import Comparison, differences
from grader.mutation.forgeries import forgeries
from grader.mutation.generator import Generated, generate_for, without_exception_text
from grader.mutation.kill_search import KILLS, Difference, Fate, Judgement, KillSearch, compiles
from grader.mutation.offers import offered_tests
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.pool import Pool
from grader.submission.notebooks import in_cells

DEFAULT_SEEDS = 20
_SLOW_SECONDS = 3
STUB_PASSES = "The stub passes every test."

OnStep = Callable[[int, int], None]
"""Is called with the number of steps that are done, and the number in all."""

Depth = Literal["no mutants", "first kill", "compare"]
"""What is done with generated mutants. To compare, every test runs on each, in both ways."""


@dataclass(frozen=True)
class Audit:
    module: Module
    seeds: int
    problems: list[str]
    """What is wrong with the reference, the stub, the named mutants or equivalent.toml."""
    named: dict[str, Judgement] = field(default_factory=dict)
    generated: list[tuple[Generated, Judgement]] = field(default_factory=list)
    on_reference: list[Difference] = field(default_factory=list)
    forged: dict[str, list[str]] = field(default_factory=dict)
    """The tests that each forgery passes."""
    depth: Depth = "compare"
    passed_by_stub: list[str] = field(default_factory=list)
    slow: list[str] = field(default_factory=list)
    """The tests that take far longer across the bridge."""
    offers: dict[str, str] = field(default_factory=dict)
    """For a survivor's id, a test that kills it."""

    @property
    def differences(self) -> list[tuple[Generated | None, Difference]]:
        """Each with its mutant, or None for the reference."""
        of_mutants = [
            (m, each) for m, judgement in self.generated for each in judgement.differences
        ]
        return [*((None, each) for each in self.on_reference), *of_mutants]

    @property
    def sound(self) -> bool:
        """A mutant that is judged more strictly than by pytest is named, but does no harm."""
        is_open = any(j.fate in (Fate.SURVIVED, Fate.ERROR) for _, j in self.generated)
        too_mild = any(each.plain == "fails" for _, each in self.differences)
        return not (self.problems or self.on_reference or is_open or too_mild)


class Auditor:
    def __init__(self, course: Course, module: Module, pool: Pool) -> None:
        self._course = course
        self._module = module
        self._pool = pool
        self._runs = Comparison(course, module, pool)
        self._tests = counting(module, names_of_tests(module))
        self._slow: list[str] = []
        self._on_reference = RunResult()

    def audit(
        self, seeds: int, use_cache: bool, on_step: OnStep, depth: Depth = "compare"
    ) -> Audit:
        threads = ThreadPoolExecutor(os.cpu_count())
        try:
            generating = threads.submit(self._generated, depth)
            on_seeds = [threads.submit(self._check_seed, seed) for seed in range(1, seeds)]
            problems, on_reference = self._check_reference()
            problems = problems or [each for check in on_seeds for each in check.result()][:3]
            if problems or on_reference:
                # Against a catalog that fails by itself, every mutant would count as killed.
                return Audit(self._module, seeds, problems, on_reference=on_reference, depth=depth)
            generated = generating.result()
            return self._audit_mutants(threads, generated, seeds, use_cache, on_step, depth)
        finally:
            threads.shutdown(cancel_futures=True)

    def kill_matrix(self) -> dict[str, list[str]]:
        """Every test that each named mutant fails."""
        kills: dict[str, list[str]] = {mutant.id: [] for mutant in self._module.mutants}
        for mutant in self._module.mutants:
            with contextlib.suppress(InvalidSubmissionError):  # The audit names that problem.
                run = self._runs.graded(mutant, self._tests)
                kills[mutant.id] = [test for test in run.cases if not run.passed(test)]
        return kills

    def _generated(self, depth: Depth) -> list[Generated]:
        return [] if depth == "no mutants" else generate_for(self._module)

    def _audit_mutants(
        self,
        threads: ThreadPoolExecutor,
        generated: list[Generated],
        seeds: int,
        use_cache: bool,
        on_step: OnStep,
        depth: Depth,
    ) -> Audit:
        module = self._module
        tasks = own_tasks(self._course, module)
        task = tasks.course_side(catalog_suite(module, self._tests), module.references)
        context = [task, repr((tasks.sides.tests, tasks.sides.inputs)), module.manifest, depth]
        cache = JudgementCache(context) if use_cache else None
        # If the extended tests are off, the mutants that only they kill are left out.
        mutants = [m for m in module.mutants if set(m.manifest.killed_by) & set(self._tests)]

        with_witnesses = counting(module, names_of_tests(module, witnesses=True))
        stub_check = threads.submit(self._runs.graded, stubs(module), with_witnesses)
        named = {mutant.id: threads.submit(self._check_named, mutant) for mutant in mutants}
        forged = {
            title: threads.submit(self._passed_by, code)
            for title, code in forgeries(module).items()
        }
        known = {m.id: found for m in generated if cache and (found := cache.get(m))}
        unknown = [mutant for mutant in generated if mutant.id not in known]
        judge = self._kill_search().judge if unknown and depth == "first kill" else self._runs.judge
        new = {mutant.id: threads.submit(judge, mutant) for mutant in unknown}
        everything: list[Future[Any]] = [
            stub_check,
            *named.values(),
            *forged.values(),
            *new.values(),
        ]
        for done, _ in enumerate(as_completed(everything), 1):
            on_step(done, len(everything))
        known |= {key: judging.result() for key, judging in new.items()}
        judged = [(mutant, known[mutant.id]) for mutant in generated]
        if cache:
            cache.save(judged)

        judgements = {key: check.result() for key, check in named.items()}
        on_stub = stub_check.result()
        free = [test.name for test in module.judged_tests if on_stub.passed(test.name)]
        problems = [self._check_stub(on_stub), *(each.reason for each in judgements.values())]
        problems += [f"{key} no longer fits. Run `grader renew`." for key in module.stale_mutants]
        problems += self._apply_equivalents(judged) if depth != "no mutants" else []
        fallen = {title: check.result() for title, check in forged.items()}
        survivors: list[Mutant | Generated] = [m for m, j in judged if j.fate == Fate.SURVIVED]
        survivors += [m for m in mutants if judgements[m.id].fate == Fate.SURVIVED]
        return Audit(
            module,
            seeds,
            [*filter(None, problems)],
            judgements,
            judged,
            [],
            fallen,
            depth,
            free,
            self._slow,
            offered_tests(self._course, module, survivors, self._pool, threads),
        )

    def _check_reference(self) -> tuple[list[str], list[Difference]]:
        """What fails even under plain pytest, and what differs from that in grading."""
        reference = self._module.references
        tests = written(self._module, names_of_tests(self._module, witnesses=True))
        plain = self._runs.plain(reference, tests)
        if plain.stopped and not plain.collected:
            return _failures(plain, tests[:1], 0), []
        if all(plain.outcome(test).skipped for test in self._tests):
            return ["Every test is skipped."], []
        if problems := self._runs.problems_with_inputs(0):
            return problems, []
        try:
            graded = self._on_reference = self._runs.graded(reference, tests)
        except CourseError as error:
            return [f"{error} Under plain pytest it does run."], []
        passing = [*filter(plain.passed, tests)]
        if found := differences(plain, graded, passing):
            # A test that broke off on the reference lacks permits too, which is not the cause.
            freely = differences(plain, self._runs.graded(reference, tests, permits=None), passing)
            found = list(({d.test: d for d in found} | {d.test: d for d in freely}).values())
        self._slow = [
            test
            for test in self._tests
            if _seconds(graded, test) > _SLOW_SECONDS + 10 * _seconds(plain, test)
        ]
        if failures := _failures(plain, tests, 0):
            notebooks = {
                PurePosixPath(p.own_file).name: p.cells for p in self._module.parts if p.cells
            }
            return [*(in_cells(note, notebooks) for note in sorted(plain.notes)), *failures], found
        return outdated_skips(self._module, plain), found

    def _check_seed(self, seed: int) -> list[str]:
        tests = written(self._module, self._tests)
        plain = self._runs.plain(self._module.references, tests, seed)
        return _failures(plain, tests, seed) + self._runs.problems_with_inputs(seed)

    def _check_stub(self, run: RunResult) -> str:
        if all(map(run.passed, self._tests)):
            return STUB_PASSES
        if suspects := diagnose(self._module, run)[1]:
            return f"The stub is suspected of {suspects[0].mutant.id}. Give its witness a control."
        return ""

    def _passed_by(self, code: Code) -> list[str]:
        """A shared test can be forged in any case, and a script has no function to forge."""
        tests = [test.name for test in self._module.tests if not (test.shared or test.informs)]
        if not (tests and any(part.interface.definitions for part in self._module.parts)):
            return []
        run = self._runs.graded(code, tests)
        return [test for test in tests if run.passed(test) and not run.outcome(test).skipped]

    def _check_named(self, mutant: Mutant) -> Judgement:
        killers = [test for test in mutant.manifest.killed_by if test in self._tests]
        if not (mutant.manifest.untrusted or compiles(mutant.source)):
            return Judgement(Fate.INVALID, reason=f"{mutant.id} does not compile.")
        try:
            run = self._runs.graded(mutant, [*killers, *witness_tests(self._module).values()])
        except InvalidSubmissionError as invalid:
            return Judgement(Fate.INVALID, reason=f"{mutant.id}: {invalid}")
        if run.stopped and not run.collected:
            return Judgement(Fate.INVALID, reason=f"{mutant.id}: {run.stopped.message}")
        if passing := list(filter(run.passed, killers)):
            return Judgement(Fate.SURVIVED, reason=f"{mutant.id} survives {passing[0]}.")
        suspected = [suspect.mutant.id for suspect in diagnose(self._module, run)[1]]
        seen = witness_symptoms(self._module, mutant, run)
        misread = f"{mutant.id} is diagnosed as {' and '.join(suspected) or 'nothing'}. {seen}"
        rightly = suspected == [mutant.id] or not mutant.manifest.witnesses
        return Judgement(Fate.KILLED, killers[0], "" if rightly else misread)

    def _kill_search(self) -> KillSearch:
        unchanged = self._on_reference
        tests = [t for t in dict.fromkeys([*unchanged.collected, *self._tests]) if t in self._tests]
        return KillSearch(unchanged, tests, self._runs.reach(tests), self._until_failure)

    def _until_failure(self, mutant: Generated | None, tests: Sequence[str]) -> RunResult:
        code = mutant or self._module.references
        return self._runs.graded(code, tests, stop_at_first_failure=True)

    def _apply_equivalents(self, judged: list[tuple[Generated, Judgement]]) -> list[str]:
        """Set the listed survivors aside. An entry that fits no survivor is a problem."""
        problems = []
        for entry in self._module.equivalents.equivalent:
            marked = {
                index: judgement.fate
                for index, (mutant, judgement) in enumerate(judged)
                if (mutant.function, mutant.old, mutant.new)
                == (entry.function, entry.old, entry.new)
            }
            for index, fate in marked.items():
                if fate == Fate.SURVIVED:
                    judged[index] = _equivalent(*judged[index], entry.reason)
            if all(fate in KILLS for fate in marked.values()):
                state = "a test kills it" if marked else "there is no such mutant"
                problems.append(f"`{entry.new}` is marked as equivalent, but {state}.")
        if self._module.equivalents.exception_text_is_free:
            reason = "The contract names the exception, not its text."
            originals = {p.file: without_exception_text(p.reference) for p in self._module.parts}
            for index, (mutant, judgement) in enumerate(judged):
                survives = judgement.fate == Fate.SURVIVED
                if survives and without_exception_text(mutant.source) == originals[mutant.file]:
                    judged[index] = _equivalent(mutant, judgement, reason)
        return problems


def _equivalent(
    mutant: Generated, judgement: Judgement, reason: str
) -> tuple[Generated, Judgement]:
    return mutant, replace(judgement, fate=Fate.EQUIVALENT, reason=reason)


def _seconds(run: RunResult, test: str) -> float:
    return sum(case.seconds for case in run.cases.get(test, {}).values())


def _failures(run: RunResult, tests: Sequence[str], seed: int) -> list[str]:
    return [
        f"The reference fails {test} with seed {seed}: {run.outcome(test).message}"
        for test in tests
        if not run.passed(test)
    ]
