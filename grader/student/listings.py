"""`ol tests`, `ol status` and `ol diff` in a terminal."""

from collections.abc import Iterator

from rich.text import Text

from grader.course.model import Course
from grader.sandbox.guest.text import clean
from grader.student.desk import ListedTest, Standing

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


def milestones(course: Course, standings: list[Standing]) -> list[dict[str, object]]:
    return [
        {"id": name, "met": not missing, "missing": missing}
        for name, missing in _missing(course, standings).items()
    ]


def status_lines(course: Course, standings: list[Standing]) -> Iterator[Text]:
    width = max((len(standing.module) for standing in standings), default=0)
    for standing in standings:
        yield Text.assemble(
            (f"{standing.module:{width}}  ", "bold"),
            (f"{standing.state:10}", _STATE_STYLES.get(standing.state, "yellow")),
            course.modules[standing.module].manifest.title,
            (standing.detail and f": {standing.detail}", "dim"),
        )
    for name, missing in _missing(course, standings).items():
        if missing:
            yield Text(
                f"\nMilestone {name} still needs an unassisted pass of {', '.join(missing)}."
            )
        else:
            yield Text(f"\nMilestone {name} is met.", "bold green")


def diff_lines(diff: str) -> Iterator[Text]:
    for line in diff.splitlines() or ["Your file is the same as the reference."]:
        yield Text(clean(line), _DIFF_STYLES.get(line[:1], ""))


def _missing(course: Course, standings: list[Standing]) -> dict[str, list[str]]:
    passed = {standing.module for standing in standings if standing.state == "passed"}
    return {
        name: [module for module in required if module not in passed]
        for name, required in course.manifest.milestones.items()
    }
