"""Staff setting a module's policy, and a student's extension or override."""

from typing import Annotated

from pydantic import Field
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses import holds
from grader.classroom.fields import Prose, WholeInput
from grader.classroom.grades import standings
from grader.classroom.grades.policy import Policy, to_instant
from grader.classroom.grades.rules import row_to_change, rules_of
from grader.classroom.grades.team_size import check_teams_fit
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import (
    User,
)
from grader.course.model import Module
from grader.errors import UsageError


class Adjustment(WholeInput):
    extension_days: Annotated[int, Field(ge=0, le=365)] = 0
    override_percent: Annotated[float, Field(ge=0, le=100)] | None = None
    reason: Prose = ""


def set_policy(staff: Actor, module: Module, policy: Policy) -> Policy:
    lock(staff.db, "course")
    names, hidden = {test.name for test in module.tests}, set(policy.hidden_tests)
    if unknown := hidden - names - set(other_tests_to_hide(staff.db, module)):
        raise UsageError(f"{module.id} has no test {min(unknown)}.")
    if {t.name for t in module.tests if not t.informs} <= hidden.union(module.hidden_tests):
        raise UsageError("At least one test must stay visible.")
    policy.release_at = to_instant(policy.release_at, staff.zone)
    policy.due_at = to_instant(policy.due_at, staff.zone)
    policy.late_until = to_instant(policy.late_until, staff.zone)
    for section, due_at in policy.section_due_at.items():
        policy.section_due_at[section] = to_instant(due_at, staff.zone) or due_at
    if policy.release_at and policy.due_at and policy.due_at < policy.release_at:
        raise UsageError("The deadline is before the release.")
    check_teams_fit(staff.db, module.id, policy.team_size)
    standings.lock_standings(staff.db, module.id)
    row_to_change(staff.db, module.id).document = policy.model_dump_json()
    standings.refresh(staff.db, module.id)
    holds.look_again(staff.db, staff.course)
    rules = policy.model_dump(exclude_defaults=True).items()
    listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in rules)
    staff.record(f"set the policy of {module.id}: {listed or 'no rules'}")
    return policy


def other_tests_to_hide(db: Session, module: Module) -> dict[str, str]:
    """Tests that a policy may hide although the catalog lacks them, each with where it is."""
    held = holds.held_course(db)
    coming = held.modules[module.id].tests if held and module.id in held.modules else ()
    others = dict.fromkeys(rules_of(db, module.id).policy.hidden_tests, "in earlier reports")
    others |= {test.name: "in the version that is held back" for test in coming}
    return {
        name: where for name, where in others.items() if name not in {t.name for t in module.tests}
    }


def adjust(staff: Actor, student: User, module: Module, adjustment: Adjustment) -> None:
    percent = adjustment.override_percent
    if student.is_staff:
        raise UsageError("Only students have grades.")
    if percent is not None and not adjustment.reason:
        raise UsageError("An override needs a reason.")
    standing = standings.standing_to_change(staff.db, module.id, student.id)
    standing.extension_days = adjustment.extension_days
    standing.override = None if percent is None else percent / 100
    standing.override_reason = adjustment.reason
    standings.refresh(staff.db, module.id, student.id)
    override = "no override" if percent is None else f"override {percent:g}%"
    staff.record(
        f"adjusted {module.id} for {student.email}: {override}, "
        f"extension of {adjustment.extension_days} days. {adjustment.reason}"
    )
