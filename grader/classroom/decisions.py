"""What staff decide. Each change commits together with its line in the log."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from grader.classroom import people, standings
from grader.classroom.fields import Input, Line, Prose
from grader.classroom.policy import Policy, pinned
from grader.classroom.tables import Comment, Purpose, Role, Standing, StoredPolicy, Submission, User
from grader.classroom.viewer import Viewer
from grader.course.model import Module
from grader.errors import NotFoundError, UsageError


class Adjustment(Input):
    extension_days: Annotated[int, Field(ge=0, le=365)] = 0
    override_percent: Annotated[float, Field(ge=0, le=100)] | None = None
    reason: Prose = ""


class NewPerson(Input):
    email: Annotated[str, Field(max_length=254)]
    role: Role = Role.STUDENT
    name: Line = ""


class NewComment(Input):
    text: Annotated[Prose, Field(min_length=1)]


def person(staff: Viewer, user_id: int) -> User:
    if user := staff.db.get(User, user_id):
        return user
    raise NotFoundError("There is no such person.")


def set_policy(staff: Viewer, module: Module, policy: Policy) -> Policy:
    names = {test.name for test in module.tests}
    if unknown := set(policy.hidden_tests) - names:
        raise UsageError(f"{module.id} has no test {min(unknown)}.")
    if names == set(policy.hidden_tests):
        raise UsageError("At least one test must stay visible.")
    policy.release_at = pinned(policy.release_at, staff.zone)
    policy.due_at = pinned(policy.due_at, staff.zone)
    if policy.release_at and policy.due_at and policy.due_at < policy.release_at:
        raise UsageError("The deadline is before the release.")
    standings.hold(staff.db, module.id, None)
    staff.db.merge(StoredPolicy(module=module.id, document=policy.model_dump_json()))
    standings.refresh(staff.db, staff.zone, module.id)
    rules = policy.model_dump(exclude_defaults=True).items()
    listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in rules)
    staff.record(f"set the policy of {module.id}: {listed or 'no rules'}")
    return policy


def adjust(staff: Viewer, student: User, module: Module, adjustment: Adjustment) -> None:
    percent = adjustment.override_percent
    if student.is_staff:
        raise UsageError("Only students have grades.")
    if percent is not None and not adjustment.reason:
        raise UsageError("An override needs a reason.")
    standings.hold(staff.db, module.id, student.id)
    standing = staff.db.get(Standing, (student.id, module.id)) or standings.blank(
        student.id, module.id
    )
    standing.extension_days = adjustment.extension_days
    standing.override = None if percent is None else percent / 100
    standing.override_reason = adjustment.reason
    staff.db.add(standing)
    standings.refresh(staff.db, staff.zone, module.id, student.id)
    override = "no override" if percent is None else f"override {percent:g}%"
    staff.record(
        f"adjusted {module.id} for {student.email}: {override}, "
        f"extension of {adjustment.extension_days} days. {adjustment.reason}"
    )


def comment(staff: Viewer, submission: Submission, new: NewComment) -> None:
    submission.comments.append(Comment(author=staff.user, text=new.text))
    staff.record(f"commented on submission {submission.id} of {submission.user.email}")


def add_person(staff: Viewer, new: NewPerson) -> User:
    user = people.add_user(staff.db, new.email, new.role, new.name)
    staff.record(f"added {user.email} as {user.role}")
    return user


def invite(staff: Viewer, user: User | None = None) -> list[tuple[User, str]]:
    """A secret for setting a password: for one person, or for each student who has none."""
    waiting = select(User).filter_by(role=Role.STUDENT, password_hash=None).order_by(User.email)
    users = [user] if user else staff.db.scalars(waiting).all()
    secrets = [(each, people.issue(staff.db, each, Purpose.PASSWORD)) for each in users]
    staff.record(f"made a password link for {user.email if user else f'{len(users)} students'}")
    return secrets


def lock_out(staff: Viewer, user: User) -> None:
    if user.id == staff.user.id:
        raise UsageError("You cannot lock yourself out.")
    user.password_hash = None
    people.revoke_all(staff.db, user, *Purpose)
    staff.record(f"revoked the password, sessions, tokens and links of {user.email}")
