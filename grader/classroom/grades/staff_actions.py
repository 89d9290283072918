"""Staff setting a module's policy, and what holds for one student on one module."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses import holds
from grader.classroom.fields import Prose, WholeInput
from grader.classroom.grades import standings
from grader.classroom.grades.extensions import ExtraAttempts, check_extra_attempts, move_deadline
from grader.classroom.grades.policy import LastMoment, Policy, to_instant
from grader.classroom.grades.policy_checks import check_dates, check_sections
from grader.classroom.grades.rules import row_to_change, rules_of
from grader.classroom.grades.team_size import check_teams_fit
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Standing, User
from grader.course.model import Module
from grader.errors import UsageError
from grader.reports.wording import count


class Adjustment(WholeInput):
    extension_days: Annotated[int, Field(ge=0, le=365)] = 0
    override_percent: Annotated[float, Field(ge=0, le=200)] | None = None
    reason: Prose = ""
    # These stay as they are unless they are sent, so that an older script undoes none of them.
    extended_to: LastMoment | None = None
    extra_attempts: ExtraAttempts = 0
    adjustment_percent: Annotated[float, Field(ge=-100, le=100)] = 0

    @classmethod
    def of(cls, standing: Standing) -> "Adjustment":
        override = standing.override
        return cls.model_construct(
            extension_days=standing.extension_days,
            override_percent=None if override is None else round(100 * override, 10),
            reason=standing.override_reason,
            extended_to=standing.extended_to,
            extra_attempts=standing.extra_attempts,
            adjustment_percent=round(100 * standing.adjustment, 10),
        )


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
    check_dates(policy)
    check_sections(staff.db, policy, before := rules_of(staff.db, module.id).policy)
    check_teams_fit(staff.db, module.id, policy.team_size)
    standings.lock_standings(staff.db, module.id)
    row_to_change(staff.db, module.id).document = policy.model_dump_json()
    standings.refresh(staff.db, module.id)
    holds.look_again(staff.db, staff.course)
    changed = [
        f"{name.replace('_', ' ')} {_spelt(value, staff.zone)}"
        for name, value in policy
        if value != getattr(before, name)
    ]
    staff.record(f"set the policy of {module.id}: {', '.join(changed) or 'no change'}")
    return policy


def _spelt(value: object, zone: ZoneInfo) -> str:
    match value:
        case datetime():
            return f"{value.astimezone(zone):%Y-%m-%d %H:%M}"
        case dict():
            return _spelt([f"{key} {_spelt(each, zone)}" for key, each in value.items()], zone)
        case list() | None:
            return " and ".join(value or ()) or "none"
        case bool():
            return "yes" if value else "no"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def other_tests_to_hide(db: Session, module: Module) -> dict[str, str]:
    """Tests that a policy may hide although the catalog lacks them, each with where it is."""
    held = holds.held_course(db)
    coming = held.modules[module.id].tests if held and module.id in held.modules else ()
    others = dict.fromkeys(rules_of(db, module.id).policy.hidden_tests, "in earlier reports")
    others |= {test.name: "in the version that is held back" for test in coming}
    return {
        name: where for name, where in others.items() if name not in {t.name for t in module.tests}
    }


def adjust(staff: Actor, student: User, module: Module, given: Adjustment) -> None:
    if student.is_staff:
        raise UsageError("Only students have grades.")
    standing = standings.standing_to_change(staff.db, module.id, student.id)
    policy, sent = rules_of(staff.db, module.id).policy, given.model_fields_set
    _set_grade(standing, policy, given)
    standing.extension_days = given.extension_days
    until = to_instant(given.extended_to, staff.zone)
    if "extended_to" in sent and until != standing.extended_to:
        standing.extended_to = None
        if until and not move_deadline(staff, policy, student, standing, until):
            raise UsageError(
                "That extension moves nothing: without it, they have a deadline that is as late, "
                "or have none."
            )
    if "extra_attempts" in sent and given.extra_attempts != standing.extra_attempts:
        check_extra_attempts(module, policy, given.extra_attempts)
        standing.extra_attempts = given.extra_attempts
    standings.refresh(staff.db, module.id, student.id)
    staff.record(f"adjusted {module.id} for {student.email}: {_in_words(standing, staff.zone)}")


def _set_grade(standing: Standing, policy: Policy, given: Adjustment) -> None:
    percent, reason = given.override_percent, given.reason
    if percent is not None and not reason:
        raise UsageError("An override needs a reason.")
    if percent is not None and percent > policy.max_percent:
        raise UsageError(f"The override is above the highest grade, {policy.max_percent:g}%.")
    if "adjustment_percent" in given.model_fields_set:
        standing.adjustment = given.adjustment_percent / 100
    elif standing.adjustment:
        reason = reason or standing.override_reason
    if standing.adjustment and not reason:
        raise UsageError("An adjustment needs a reason.")
    standing.override = None if percent is None else percent / 100
    standing.override_reason = reason


def _in_words(standing: Standing, zone: ZoneInfo) -> str:
    override = standing.override
    parts = ["no override" if override is None else f"override {100 * override:g}%"]
    parts.append(f"extension of {standing.extension_days} days")
    if standing.extended_to:
        parts.append(f"extension to {standing.extended_to.astimezone(zone):%Y-%m-%d %H:%M}")
    if standing.extra_attempts:
        parts.append(count(standing.extra_attempts, "extra attempt"))
    if standing.adjustment:
        parts.append(f"adjustment {100 * standing.adjustment:+g}%")
    return f"{', '.join(parts)}. {standing.override_reason}"
