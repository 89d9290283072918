"""Asking for a link that resets one's own password."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from grader.classroom.accounts import resets
from grader.errors import NotFoundError, UsageError
from grader.web.context import Db, TheService, address_of, may_hash
from grader.web.pages.sessions import from_our_page
from grader.web.rendering import render

ANSWER_SECONDS = 0.3


async def _is_offered(service: TheService) -> None:
    if not (service.settings.sends_mail and service.settings.passwords):
        raise NotFoundError("This site mails no links for passwords. Ask the course's staff.")


async def _in_even_time() -> AsyncIterator[None]:
    """A known address is a little more work. Coming before the turn, this waits without one."""
    timer = asyncio.create_task(asyncio.sleep(ANSWER_SECONDS))
    try:
        yield
    finally:
        await timer


router = APIRouter(dependencies=[Depends(_is_offered)])


@router.get("/reset")
def reset_form(request: Request) -> Response:
    return render(request, "reset.html", email="", complaint="", is_asked=False)


@router.post(
    "/reset",
    # It hashes nothing, but in that line strangers cannot take up all the turns.
    dependencies=[
        Depends(from_our_page),
        Depends(_in_even_time, scope="function"),
        Depends(may_hash),
    ],
)
def ask_for_reset(request: Request, db: Db, email: Annotated[str, Form()] = "") -> Response:
    try:
        resets.ask(db, email, address_of(request))
    except UsageError as error:
        typed = email[:254]
        return render(request, "reset.html", 422, email=typed, complaint=str(error), is_asked=False)
    db.commit()
    return render(request, "reset.html", email=email, complaint="", is_asked=True)
