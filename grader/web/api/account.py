"""The caller's own account: tokens, sessions and password."""

from fastapi import APIRouter, Depends, Request

from grader.classroom.accounts import credentials, passwords
from grader.classroom.fields import Input, Line
from grader.classroom.storage.tables import Purpose
from grader.errors import ForbiddenError
from grader.web.context import Me, MyTurn, RowId, address_of, may_hash
from grader.web.documents import Access, Account, Person, Secret

router = APIRouter(prefix="/me")


class NewToken(Input):
    label: Line = ""


class NewPassword(Input):
    current: str = ""
    password: str = ""


async def may_hash_own(me: Me, request: Request, turn: MyTurn) -> None:
    await may_hash(request, turn)


@router.get("")
def get_account(me: Me) -> Account:
    access = [Access.model_validate(row) for row in credentials.sessions_and_tokens(me.db, me.user)]
    return Account(**dict(Person.model_validate(me.user)), access=access)


@router.post("/tokens", status_code=201)
def make_token(me: Me, new: NewToken) -> Secret:
    """The token is shown only this once."""
    secret = credentials.issue(me.db, me.user, Purpose.API, new.label)
    me.db.commit()
    return Secret(secret=secret)


@router.delete("/access/{access_id}", status_code=204)
def revoke(me: Me, access_id: RowId) -> None:
    """End one of your sessions or tokens."""
    credentials.revoke(me.db, me.user, access_id)
    me.db.commit()


@router.put("/password", status_code=204, dependencies=[Depends(may_hash_own)])
def change_password(me: Me, request: Request, new: NewPassword) -> None:
    """Ends all your sessions. `current` is needed if you have a password."""
    user = me.user
    if user.password_hash and not passwords.authenticate(
        me.db, user.email, new.current, address_of(request)
    ):
        raise ForbiddenError("Your current password is not right.")
    passwords.change(me.db, user, new.password)
    me.db.commit()
