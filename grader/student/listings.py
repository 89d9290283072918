"""`ol tests`, `ol status` and `ol diff` in a terminal."""

from collections.abc import Iterator

from rich.text import Text

from grader.course.model import Course
from grader.student.backend import ListedTest, ModuleState
from grader.text import clean

_STATE_STYLES = {"passed": "green", "failing": "red", "todo": "dim"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def test_lines(tests: list[ListedTest]) -> Iterator[Text]:
    for test in tests:
        facts = [*test.kinds, *([] if test.points == 1 else [f"{test.points:g} points"])]
        yield Text.assemble(
            (test.name, "bold"), (f"  ({', '.join(facts)})" if facts else "", "dim")
        )
        if test.description:
            yield Text(f"    {test.description}")


def milestones(course: Course, states: list[ModuleState]) -> list[dict[str, object]]:
    return [
        {"id": name, "met": not missing, "missing": missing}
        for name, missing in _missing(course, states).items()
    ]


def status_lines(course: Course, states: list[ModuleState]) -> Iterator[Text]:
    width = max((len(each.module) for each in states), default=0)
    for each in states:
        is_worthless = each.state == "passed" and each.grade == 0
        yield Text.assemble(
            (f"{each.module:{width}}  ", "bold"),
            (
                f"{each.state:10}",
                "yellow" if is_worthless else _STATE_STYLES.get(each.state, "yellow"),
            ),
            course.modules[each.module].manifest.title,
            (each.detail and f": {each.detail}", "dim"),
        )
    for name, missing in _missing(course, states).items():
        if missing:
            yield Text(
                f"\nMilestone {name} still needs an unassisted pass of {', '.join(missing)}."
            )
        else:
            yield Text(f"\nMilestone {name} is met.", "bold green")


def diff_lines(diff: str) -> Iterator[Text]:
    for line in diff.splitlines() or ["Your file is the same as the reference."]:
        yield Text(clean(line), _DIFF_STYLES.get(line[:1], ""))


def _missing(course: Course, states: list[ModuleState]) -> dict[str, list[str]]:
    passed = {each.module for each in states if each.state == "passed"}
    return {
        name: [module for module in required if module not in passed]
        for name, required in course.manifest.milestones.items()
    }
