"""The caller's own account: tokens, sessions and password."""

from fastapi import APIRouter, Depends, Request

from grader.classroom.accounts import credentials, guessing, passwords, users
from grader.classroom.accounts.entering import enter, open_to
from grader.classroom.fields import Input, Line
from grader.classroom.storage.tables import FIRST_COURSE, Purpose
from grader.errors import ForbiddenError
from grader.web.context import Caller, Db, MyTurn, RowId, may_hash, slug_of
from grader.web.documents import Access, Account, Person, Secret

router = APIRouter(prefix="/me")


class NewToken(Input):
    label: Line = ""


class NewPassword(Input):
    current: str = ""
    password: str = ""


async def may_hash_own(account: Caller, request: Request, turn: MyTurn) -> None:
    await may_hash(request, turn)


@router.get("")
def get_account(account: Caller, db: Db, request: Request) -> Account:
    """You in this course. If the path names none and you are not in the first, in your newest."""
    slug, theirs = slug_of(request), open_to(db, account) or users.enrolments(db, account)
    first = next((user for user, course in theirs if course.id == FIRST_COURSE), theirs[-1][0])
    user = enter(db, account, slug) if slug else first
    person = Person.model_validate(user)
    if user.awaits_link:  # The account may be in the hands of another course's instructor.
        person = person.model_copy(update={"name": "", "section": "", "student_id": ""})
    access = [Access.model_validate(row) for row in credentials.sessions_and_tokens(db, account)]
    return Account(**dict(person), access=access)


@router.post("/tokens", status_code=201)
def make_token(account: Caller, db: Db, new: NewToken) -> Secret:
    """The token serves all your courses, and is shown only this once."""
    secret = credentials.issue(db, account, Purpose.API, new.label, by=account.vouched_by)
    db.commit()
    return Secret(secret=secret)


@router.delete("/access/{access_id}", status_code=204)
def revoke(account: Caller, db: Db, access_id: RowId) -> None:
    """End one of your sessions or tokens."""
    credentials.revoke(db, account, access_id)
    db.commit()


@router.put("/password", status_code=204, dependencies=[Depends(may_hash_own)])
def change_password(account: Caller, db: Db, new: NewPassword) -> None:
    """Ends all your sessions. `current` is needed if you have a password.

    Refused where the operator has turned passwords off.
    """
    if account.password_hash and not passwords.authenticate(
        db, account.email, new.current, guessing.OWNER
    ):
        raise ForbiddenError("Your current password is not right.")
    passwords.change(db, account, new.password)
    db.commit()
