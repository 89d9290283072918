"""What a module's policy lets a student do: submit again, and read the reference."""

from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import own_standing
from grader.classroom.grades.policy import day_around
from grader.classroom.storage.tables import now
from grader.course.model import Module
from grader.errors import ForbiddenError, TooSoonError
from grader.grading.report import Status


def check_may_submit(viewer: Viewer, module: Module) -> None:
    if viewer.user.is_staff or not viewer.policy(module.id).limits_attempts:
        return
    standing = own_standing(viewer, module)
    if standing.attempts_left == 0:
        raise ForbiddenError(f"You have no attempts left at {module.id}.")
    if standing.attempts_left_today == 0:
        message = f"You have no attempts left today. More come at midnight in {viewer.zone.key}."
        raise TooSoonError(message, (day_around(now(), viewer.zone)[1] - now()).total_seconds())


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
