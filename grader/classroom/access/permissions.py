"""What a module's policy lets a student do: submit again, and read the reference."""

from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import VisibleStanding, own_standing
from grader.classroom.grades.policy import day_around
from grader.classroom.storage.tables import now
from grader.course.model import Module
from grader.errors import ConflictError, ForbiddenError, TooSoonError, UsageError
from grader.grading.report import Status


def check_may_submit(viewer: Viewer, module: Module) -> None:
    if viewer.user.is_staff or not viewer.policy(module.id).limits_attempts:
        return
    if refusal := why_not_submit(viewer, own_standing(viewer, module)):
        raise refusal


def why_not_submit(viewer: Viewer, standing: VisibleStanding) -> UsageError | None:
    if viewer.offering.archived:
        return ConflictError("The course is archived, so it takes no more work.")
    if viewer.user.is_staff:
        return None
    who = "Your team has" if standing.record.teammates else "You have"
    if standing.attempts_left == 0:
        return ForbiddenError(f"{who} no attempts left at {standing.module.id}.")
    if standing.attempts_left_today == 0:
        message = f"{who} no attempts left today. More come at midnight in {viewer.zone.key}."
        return TooSoonError(message, (day_around(now(), viewer.zone)[1] - now()).total_seconds())
    return None


def may_see_reference(viewer: Viewer, module: Module) -> bool:
    if viewer.user.is_staff:
        return True
    if not _shown_after_a_pass(viewer, module):
        return False
    return any(entry.status == Status.PASS for entry in own_standing(viewer, module).history)


def check_may_see_reference(viewer: Viewer, module: Module) -> None:
    if may_see_reference(viewer, module):
        return
    if _shown_after_a_pass(viewer, module):
        raise ForbiddenError("The reference is shown only after a pass.")
    raise ForbiddenError(f"The course does not show the reference of {module.id} for now.")


def _shown_after_a_pass(viewer: Viewer, module: Module) -> bool:
    return viewer.policy(module.id).show_reference and not viewer.hidden_tests(module.id)
