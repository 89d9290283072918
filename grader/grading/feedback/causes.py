"""A finding for each cause among the failures that the course has no name for."""

from collections.abc import Hashable
from dataclasses import replace

from grader.grading.report import Finding, TestResult
from grader.grading.results import exception_of, fields_of, size_of
from grader.sandbox.host.outcomes import Verdict

Group = list[TestResult]

_NOT_WRITTEN = "NotImplementedError"
_TITLES = {
    Verdict.TIMEOUT: ("Your code ran out of time", "Look for a loop that never ends, or a wait."),
    Verdict.CRASHED: ("Your code ended Python", "Functions must return or raise."),
}
# In a title, {} is the function.
_SLIPS = {
    "prints": (
        "{} prints its result, and does not return it",
        "print only shows a value. To hand it to the caller, use return.",
    ),
    "nothing": (
        "{} returns nothing",
        "A function gives None unless it reaches a return with a value. Follow this call line by "
        "line. Methods such as list.sort and list.append give None too.",
    ),
    "misspelt": (
        "A name seems to be misspelt",
        "A name must be the same everywhere, down to its capitals and underscores.",
    ),
    "missing": ("{} is missing", "Define it at the top level of your file, under this very name."),
    "changes": (
        "{} changes its argument",
        "The caller still has what it gave you. Build a new value, or work on a copy.",
    ),
    "state": (
        "Your code remembers earlier calls",
        "A default argument, a global variable and a class's attribute are made once, and shared "
        "by all calls and objects. Make it inside the function, or in __init__.",
    ),
    "type": ("{} gives a value of the wrong type", "See which type the task asks for."),
    "no_error": (
        "{} does not raise the error that it should",
        "See which inputs the task says are to be refused.",
    ),
}
_OF_ALL_FUNCTIONS = ("prints", "state")
_GIVES_NONE = ("prints", "nothing")


def by_cause(failed: list[TestResult]) -> list[Finding]:
    """A test that only informs is left out where one that counts fails in the same function."""
    counting = {test.function for test in failed if not test.informs}
    groups: dict[Hashable, Group] = {}
    for test in failed:
        groups.setdefault((test.informs, _cause(test)), []).append(test)
    waiting = sorted(groups.values(), key=_causes_first)
    kept: list[tuple[Group, Group]] = []
    for group in waiting:
        is_repeated = group[0].informs and group[0].function in counting
        for own, following in kept:
            if _follows_from(group, own) or (is_repeated and group[0].function == own[0].function):
                following += group
                break
        else:
            kept.append((group, []))
    return [_finding(own, following) for own, following in kept]


def _cause(test: TestResult) -> Hashable:
    if test.verdict != Verdict.FAILED:
        return test.verdict
    if test.slip in _OF_ALL_FUNCTIONS:
        return test.slip
    if test.slip == "misspelt":
        return test.slip, test.message
    if exception_of(test) == _NOT_WRITTEN:
        return _NOT_WRITTEN
    if test.traceback:
        return exception_of(test), test.file, test.cell, test.line
    if test.symptoms:
        return test.symptoms[0]
    return (test.slip, test.raised, test.function) if test.function else test.message


def _causes_first(group: Group) -> tuple[bool, bool, int]:
    """A failure that depends on few functions cannot follow from one that depends on more."""
    shared = set.intersection(*({test.function, *test.calls, *test.uses} for test in group))
    return group[0].informs, group[0].slip != "state", len(shared)


def _follows_from(group: Group, cause: Group) -> bool:
    """Whether a function that is known to be wrong accounts for each of these failures."""
    effect, fault, wrong = group[0], cause[0], {test.function for test in cause}
    are_answers = effect.verdict == fault.verdict == Verdict.FAILED
    if not are_answers or effect.symptoms or fault.symptoms or effect.informs != fault.informs:
        return False
    if effect.raised and effect.raised == fault.raised and not (effect.slip or fault.slip):
        return wrong == {test.function for test in group}
    if fault.slip == "state":
        return effect.function in wrong and not (effect.slip or effect.raised)
    if not all(wrong.intersection([*test.calls, *test.uses]) for test in group):
        return False
    if any(test.function in wrong for test in group):
        return False
    if effect.raised:
        return fault.slip in _GIVES_NONE and "NoneType" in effect.message
    if effect.slip or fault.slip == "no_error":
        return effect.slip == fault.slip
    # A helper that is wrong in a corner must not hide that its caller is wrong everywhere.
    return not fault.raised and len(cause) >= len(group)


def _finding(own: Group, following: Group) -> Finding:
    # The shortest traceback is that of the function which has the fault.
    shown = min(own, key=lambda test: (len(test.locations) * bool(test.raised), size_of(test.code)))
    title, hint = _heading(shown)
    finding = Finding(
        **fields_of(shown), title=title, hint=hint, tests=[test.name for test in own + following]
    )
    others = {test.function for test in own + following} - {shown.function, ""}
    if not others or shown.symptoms:
        return finding
    also = f"Tests of {', '.join(sorted(others))} fail with it."
    return replace(finding, message=f"{finding.message}\n{also}")


def _heading(test: TestResult) -> tuple[str, str]:
    subject = test.function or "Your code"
    if test.verdict in _TITLES:
        return _TITLES[test.verdict]
    if test.informs:
        return f"{subject} differs from the course's solution, which costs no points", ""
    if test.slip:
        title, hint = _SLIPS[test.slip]
        return title.format(subject), hint
    if exception_of(test) == _NOT_WRITTEN:
        return "A function is not written yet", ""
    if test.raised:
        return f"{subject} raises {test.raised}", ""
    if not test.function:
        return f"{test.name} fails", ""
    if test.symptoms:
        return f"{subject} gives a wrong result ({test.symptoms[0].replace('_', ' ')})", ""
    # The fault may lie in an earlier call, which the title must not rule out.
    owner = test.function.partition(".")[0]
    earlier = [
        name.removeprefix(f"{owner}.") for name in test.calls if name not in (owner, subject)
    ]
    return f"{subject} gives a wrong result{' after ' * bool(earlier)}{', '.join(earlier[-3:])}", ""
