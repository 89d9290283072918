"""Which of a module's tests are hidden from a student at some time."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.policy import Policy
from grader.course.model import Module


def hidden_from(deadline: Deadline, module: Module | None, at: datetime) -> list[str]:
    """None is revealed while the student could still send work that is on time."""
    policy, by_course = deadline.policy, module.hidden_tests if module else {}
    is_published = policy.reveal == "after the deadline" and deadline.is_over(at)
    # As on Gradescope, the due date is the last day on which work counts.
    is_closed = is_published or deadline.is_closed(at)
    shown = {"hidden": False, "after_due_date": is_closed, "after_published": is_published}
    still = [name for name, when in by_course.items() if not shown[when]]
    return [*([] if is_published else policy.hidden_tests), *still]


def never_shown(policy: Policy, module: Module) -> list[str]:
    """The tests that count, and that the passing of time alone will show to nobody."""
    far = datetime(2300, 1, 1, tzinfo=UTC)
    start = policy.due_at or min(policy.section_due_at.values(), default=None)
    hidden = hidden_from(Deadline(policy, ZoneInfo("UTC"), start), module, far)
    return [test.name for test in module.judged_tests if test.name in hidden]
