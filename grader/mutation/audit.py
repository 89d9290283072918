"""The audit: proves a module's catalog with mutants. Everything runs on the course's side."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from grader.course.model import Course, Module, Mutant
from grader.course.stub import stub
from grader.grading.catalog import catalog_suite
from grader.grading.diagnosis import diagnose, witness_symptoms
from grader.grading.engine import retrying
from grader.grading.tasks import Tasks
from grader.mutation.cache import JudgementCache
from grader.mutation.generator import Generated, generate, without_exception_text
from grader.mutation.kill_search import KILLS, Fate, Judgement, KillSearch, compiles
from grader.mutation.mutant_batch import MUTANTS_PER_BATCH, MutantBatch
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Side, run_suite
from grader.sandbox.protocol.messages import Suite

DEFAULT_SEEDS = 20

OnStep = Callable[[int, int], None]
"""Is called with the number of steps that are done, and the number in all."""


@dataclass(frozen=True)
class Audit:
    module: Module
    seeds: int
    problems: list[str]
    """What is wrong with the reference, the stub, the named mutants or equivalent.toml."""
    named: dict[str, Judgement]
    generated: list[tuple[Generated, Judgement]]

    @property
    def sound(self) -> bool:
        open_fates = (Fate.SURVIVED, Fate.ERROR)
        return not self.problems and all(j.fate not in open_fates for _, j in self.generated)


class Auditor:
    def __init__(self, course: Course, module: Module, pool: Pool) -> None:
        self._tasks = Tasks(course, module, seed=0)
        self._module = module
        self._pool = pool
        self._tests = [test.name for test in module.tests]
        self._search = KillSearch(self._tests)

    def audit(self, seeds: int, use_cache: bool, on_step: OnStep) -> Audit:
        module = self._module
        context = (self._tasks.course_side(catalog_suite(module), b""), module.manifest.cpu_seconds)
        cache = JudgementCache(context) if use_cache else None
        # If the extended tests are off, the mutants that only they kill are left out.
        mutants = [m for m in module.mutants if set(m.manifest.killed_by) & set(self._tests)]

        threads = ThreadPoolExecutor(os.cpu_count())
        try:
            basics = [threads.submit(self._check_reference, seed) for seed in range(seeds)]
            stub_check = threads.submit(self._check_stub)
            named = {mutant.id: threads.submit(self._check_named, mutant) for mutant in mutants}
            generated = generate(module.reference)
            if broken := [problem for check in basics if (problem := check.result())]:
                # Against a catalog that fails by itself, every mutant would count as killed.
                return Audit(module, seeds, broken[:3], {}, [])
            known = {m.id: found for m in generated if cache and (found := cache.get(m.source))}
            new = [mutant for mutant in generated if mutant.id not in known]
            batches = [
                threads.submit(self._judge, new[start : start + MUTANTS_PER_BATCH])
                for start in range(0, len(new), MUTANTS_PER_BATCH)
            ]
            everything: list[Future[Any]] = [*basics, stub_check, *named.values(), *batches]
            for done, _ in enumerate(as_completed(everything), 1):
                on_step(done, len(everything))
        finally:
            threads.shutdown(cancel_futures=True)
        for batch in batches:
            known |= batch.result()
        judged = [(mutant, known[mutant.id]) for mutant in generated]
        if cache:
            cache.save((mutant.source, judgement) for mutant, judgement in judged)

        judgements = {key: check.result() for key, check in named.items()}
        problems = [stub_check.result(), *(judgement.reason for judgement in judgements.values())]
        problems += self._apply_equivalents(judged)
        return Audit(module, seeds, list(filter(None, problems)), judgements, judged)

    def kill_matrix(self) -> dict[str, list[str]]:
        """Every test that each named mutant fails."""
        suite = catalog_suite(self._module)
        runs = {
            mutant.id: self._run_as_graded(mutant.source, suite) for mutant in self._module.mutants
        }
        return {
            key: [test for test in run.cases if not run.passed(test)] for key, run in runs.items()
        }

    def _check_reference(self, seed: int) -> str:
        suite = catalog_suite(self._module, witnesses=seed == 0, stop_at_first_failure=True)
        if seed == 0:
            run = self._run_as_graded(self._module.reference, suite)
        else:
            run = retrying(lambda: self._run_directly(self._module.reference, suite, seed))
        for test in suite.select or ():
            if not run.passed(test):
                return f"The reference fails {test} with seed {seed}: {run.outcome(test).message}"
        return ""

    def _check_stub(self) -> str:
        run = self._run_as_graded(stub(self._module), catalog_suite(self._module, witnesses=True))
        if all(map(run.passed, self._tests)):
            return "The stub passes every test."
        if suspects := diagnose(self._module, run)[1]:
            return f"The stub is suspected of {suspects[0].mutant.id}. Give its witness a control."
        return ""

    def _check_named(self, mutant: Mutant) -> Judgement:
        killers = [test for test in mutant.manifest.killed_by if test in self._tests]
        if not compiles(mutant.source):
            return Judgement(Fate.INVALID, reason=f"{mutant.id} does not compile.")
        run = self._run_as_graded(
            mutant.source, catalog_suite(self._module, killers, witnesses=True)
        )
        if run.stopped and not run.collected:
            return Judgement(Fate.INVALID, reason=f"{mutant.id}: {run.stopped.message}")
        if passing := list(filter(run.passed, killers)):
            return Judgement(Fate.SURVIVED, reason=f"{mutant.id} survives {passing[0]}.")
        suspected = [suspect.mutant.id for suspect in diagnose(self._module, run)[1]]
        seen = witness_symptoms(self._module, mutant, run)
        misread = f"{mutant.id} is diagnosed as {' and '.join(suspected) or 'nothing'}. {seen}"
        rightly = suspected == [mutant.id] or not mutant.manifest.witnesses
        return Judgement(Fate.KILLED, killers[0], "" if rightly else misread)

    def _judge(self, mutants: list[Generated]) -> dict[str, Judgement]:
        with self._pool.course() as lease:
            judgements = MutantBatch(self._tasks, self._search, lease).judge(mutants)
        return {mutant.id: each for mutant, each in zip(mutants, judgements, strict=True)}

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
                    judged[index] = judged[index][0], Judgement(Fate.EQUIVALENT, "", entry.reason)
            if all(fate in KILLS for fate in marked.values()):
                state = "a test kills it" if marked else "there is no such mutant"
                problems.append(f"`{entry.new}` is marked as equivalent, but {state}.")
        if self._module.equivalents.exception_text_is_free:
            free = Judgement(Fate.EQUIVALENT, "", "The contract names the exception, not its text.")
            original = without_exception_text(self._module.reference)
            for index, (mutant, judgement) in enumerate(judged):
                survives = judgement.fate == Fate.SURVIVED
                if survives and without_exception_text(mutant.source) == original:
                    judged[index] = mutant, free
        return problems

    def _run_directly(self, source: bytes, suite: Suite, seed: int) -> RunResult:
        task = replace(self._tasks, seed=seed).course_side(suite, source)
        with self._pool.course() as lease:
            return run_suite(Side(lease, task), None, self._tasks.limits)

    def _run_as_graded(self, source: bytes, suite: Suite) -> RunResult:
        """Run across the bridge, where a test sees only what it would see of a student's code."""

        def attempt() -> RunResult:
            tests = msgspec.structs.replace(suite, load_first=(self._module.import_name,))
            with (
                self._pool.course() as tests_side,
                self._pool.course(with_pytest=False) as code_side,
            ):
                return run_suite(
                    Side(tests_side, self._tasks.course_side(tests)),
                    Side(code_side, self._tasks.course_side(subject=source)),
                    self._tasks.limits,
                )

        return retrying(attempt)
