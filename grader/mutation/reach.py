"""Which tests reach each line of the code that mutants are made from."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from grader.mutation.generator import Generated
from grader.sandbox.host.outcomes import RunResult


@dataclass(frozen=True)
class Reach:
    paths: Mapping[str, str]
    """For each file of the module, its path in a task."""
    tests: Mapping[tuple[str, int], list[str]]

    def of(self, mutant: Generated) -> list[str]:
        return self.tests.get((self.paths[mutant.file], mutant.line_in_file), [])


def reach_of(
    tests: Sequence[str], paths: Mapping[str, str], traced: Callable[[Sequence[str]], RunResult]
) -> Reach:
    """Only of what is the same backwards: anything else depends on what earlier tests left."""
    runs = [traced(order) for order in (tests, tests[::-1])] if tests[1:] else []
    if not (runs and all(run.passed(test) for run in runs for test in tests)):
        return Reach(paths, {})
    reaching, unsteady = defaultdict(list), set()
    for test in tests:
        forwards, backwards = (run.reached[test] for run in runs)
        unsteady |= {line for line, _ in forwards.items() ^ backwards.items()}
        for line in forwards:
            reaching[line].append(test)
    return Reach(paths, {line: each for line, each in reaching.items() if line not in unsteady})
