"""Audits and `ol mutate`, in a terminal and as JSON."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby

from rich.text import Text

from grader.course.model import Module
from grader.mutation.audit import Audit
from grader.mutation.generator import Generated
from grader.mutation.kill_search import KILLS, Difference, Fate, Judgement
from grader.mutation.own_code import OwnMutants
from grader.reports.wording import count
from grader.text import clean

Judged = list[tuple[Generated, Judgement]]

_TESTS_SHOWN = 8
_WHAT_FORGERIES_ARE = (
    "A forgery keeps your solution's constants and constructors, and puts a trick in place of its "
    "other functions and methods. If a test above is meant to check those, make it stricter."
)
_WAY_OUT = (
    "Change those tests, or list their file as shared (`grader new --shared`). A shared file runs "
    "in the student's container, where it can be read and its verdicts can be forged."
)


def audit_lines(audit: Audit) -> Iterator[Text]:
    module = audit.module
    verdict, style = ("SOUND", "bold green") if audit.sound else ("UNSOUND", "bold red")
    yield Text(f"{verdict} {module.id}", style)
    for problem in audit.problems:
        yield Text(f"  {problem}", "red")
    if audit.on_reference:
        yield from proof_lines(audit)
    elif audit.forged:
        killed = sum(judgement.fate in KILLS for judgement in audit.named.values())
        yield Text(f"  The reference passes on {count(audit.seeds, 'seed')}.")
        yield Text(
            f"  The course's mutants: {killed} of {len(audit.named)} killed by the tests they name."
        )
        yield from survivor_lines(audit)
        yield from proof_lines(audit)


def proof_lines(audit: Audit) -> Iterator[Text]:
    """Where grading is not plain pytest, and where a verdict could be forged."""
    yield from (Text(f"\n{each}", "red") for each in difference_texts(audit))
    if audit.on_reference:
        yield Text(f"\n{_WAY_OUT}")
        return
    if not audit.differences:
        mutants = " and on every generated mutant" if audit.depth == "compare" else ""
        yield Text(f"\nGrading agrees with plain pytest on the reference{mutants}.")
    yield from (Text(each, "yellow") for each in caution_texts(audit))


def difference_texts(audit: Audit) -> list[str]:
    """One for each test and each way in which it differs."""
    alike: dict[tuple[str, str, str], list[tuple[Generated | None, Difference]]] = {}
    for mutant, each in audit.differences:
        alike.setdefault((each.test, each.plain, each.graded), []).append((mutant, each))
    texts = []
    for (mutant, first), *others in alike.values():
        subject = "the reference"
        if mutant:
            subject = f"the mutant `{clean(mutant.new, 200)}` of {mutant.place}"
            subject += f", and {len(others)} more" if others else ""
        where = "Under pytest" if first.plain == "fails" else "In grading"
        texts.append(
            f"{_place(audit.module, first)}: {first.test} {first.plain} under plain pytest, but "
            f"{first.graded} in grading, on {subject}.\n  {where}: {clean(first.cause, 600)}"
        )
    return texts


def caution_texts(audit: Audit) -> list[str]:
    texts = [
        f"A forgery, {title}, passes {_some(tests)}."
        for title, tests in audit.forged.items()
        if tests
    ]
    if texts:
        texts.append(_WHAT_FORGERIES_ARE)
    if audit.passed_by_stub:
        passes = f"What students start from passes {_some(audit.passed_by_stub)}."
        texts.append(f"{passes} See with `ol start` that it holds no answer.")
    if audit.slow:
        texts.append(
            f"Each grade will wait seconds for {_some(audit.slow)}, since every call between a "
            "test and the solution goes to another container. Make fewer, callbacks included."
        )
    for file in audit.module.manifest.shared:
        texts.append(f"{file} is shared: students' code can read it, and can forge its verdicts.")
    return texts


def _some(tests: list[str]) -> str:
    more = f" and {len(tests) - _TESTS_SHOWN} more" if len(tests) > _TESTS_SHOWN else ""
    return ", ".join(tests[:_TESTS_SHOWN]) + more


def _place(module: Module, difference: Difference) -> str:
    file = module.file_of(difference.test)
    return f"{file}:{difference.line}" if difference.line else file


def survivor_lines(audit: Audit) -> Iterator[Text]:
    module = audit.module
    if audit.depth == "no mutants":
        return
    yield Text(f"  Generated mutants: {_tally(audit.generated)}.")
    yield from _survivors(audit.generated)
    yield from _offers(audit)
    if any(judgement.fate == Fate.SURVIVED for _, judgement in audit.generated):
        yield Text(
            "\nKill each survivor with a test. If one keeps the contract, add its function, old "
            f"line, new line and a reason to mutants/{module.id}/equivalent.toml."
        )


def _offers(audit: Audit) -> Iterator[Text]:
    """They are not indented, so that they can be pasted."""
    generated = {mutant.id: mutant for mutant, _ in audit.generated}
    killed: dict[str, list[str]] = {}
    for key, test in audit.offers.items():
        mutant = generated.get(key)
        about = f"{mutant.place}: {mutant.new.splitlines()[0]}" if mutant and mutant.new else key
        killed.setdefault(test, []).append(f"# Kills {clean(about, 200)}")
    if killed:
        file = audit.module.test_files[0]
        yield Text(
            f"\nGenerated inputs found {count(len(killed), 'test')} to add to {file}:", "bold"
        )
    for test, comments in killed.items():
        yield Text("\n".join(["", *comments, test.rstrip()]))


def own_mutant_lines(file_name: str, result: OwnMutants) -> Iterator[Text]:
    yield Text(f"Mutants of your {file_name}: {_tally(result.generated)}.", "bold")
    for test in result.set_aside:
        yield Text(f"{test.name} was set aside, since it fails on your code: {test.reason}", "dim")
    for function, reason in result.passed_over.items():
        yield Text(f"{clean(function)} was passed over, since {reason}.", "yellow")
    if any(judgement.fate == Fate.SURVIVED for _, judgement in result.generated):
        yield Text("Your tests do not notice the changes below. Some may change no behaviour.")
    yield from _survivors(result.generated)


def audit_document(audits: list[Audit]) -> dict[str, object]:
    return {
        "schema": 1,
        "sound": all(audit.sound for audit in audits),
        "modules": [
            {
                "module": audit.module.id,
                "sound": audit.sound,
                "seeds": audit.seeds,
                "problems": audit.problems,
                "named": [
                    {"id": key, **_fields(j), "offered_test": audit.offers.get(key)}
                    for key, j in audit.named.items()
                ],
                "generated": [
                    row | {"offered_test": audit.offers.get(mutant.id)}
                    for row, (mutant, _) in zip(
                        _rows(audit.generated), audit.generated, strict=True
                    )
                ],
                "compared": audit.depth == "compare",
                "differences": [
                    {**asdict(each), "mutant": mutant and mutant.id}
                    for mutant, each in audit.differences
                ],
                "forgeries": [{"name": n, "tests": tests} for n, tests in audit.forged.items()],
                "shared": list(audit.module.manifest.shared),
            }
            for audit in audits
        ],
    }


def own_mutants_document(result: OwnMutants) -> dict[str, object]:
    return {
        "schema": 1,
        "generated": _rows(result.generated),
        "set_aside": result.set_aside,
        "passed_over": [{"function": f, "reason": r} for f, r in result.passed_over.items()],
    }


def _rows(judged: Judged) -> list[dict[str, object]]:
    return [
        {
            "id": m.id,
            "function": m.function,
            "file": m.file,
            "cell": m.cell,
            "line": m.line,
            "old": m.old,
            "new": m.new,
            **_fields(j),
        }
        for m, j in judged
    ]


def _fields(judgement: Judgement) -> dict[str, object]:
    return {"verdict": judgement.fate, "killed_by": judgement.killed_by, "reason": judgement.reason}


def _tally(judged: Judged) -> str:
    fates = Counter(judgement.fate for _, judgement in judged)
    return ", ".join(f"{fates[fate]} {fate}" for fate in Fate if fates[fate]) or "none"


def _survivors(judged: Judged) -> Iterator[Text]:
    def place(mutant: Generated) -> tuple[str, int, int, str, str, str]:
        return mutant.file, mutant.cell or 0, mutant.line, mutant.place, mutant.function, mutant.old

    alive = sorted((m for m, j in judged if j.fate == Fate.SURVIVED), key=place)
    for (*_, where, function, old), mutants in groupby(alive, key=place):
        yield Text(f"\n{where}, in {function}", "bold")
        yield Text(_signed("-", old), "red")
        for mutant in mutants:
            yield Text(_signed("+", mutant.new), "green")
    for mutant, judgement in judged:
        if judgement.fate == Fate.ERROR:
            yield Text(f"\nThe grader failed on {mutant.place}: {judgement.reason}", "red")


def _signed(sign: str, lines: str) -> str:
    return "\n".join(f"  {sign} {line}" for line in clean(lines).split("\n"))
