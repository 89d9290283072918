"""The addresses that a learning system calls, or sends a browser to."""

import asyncio
from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse

from grader.classroom.accounts import handshakes
from grader.classroom.accounts.identities import MustSignInError
from grader.errors import UsageError
from grader.integrations.lti import entering, launching, platforms, registering, tokens
from grader.integrations.lti.launching import Login
from grader.integrations.lti.members import claim_of
from grader.integrations.lti.platforms import KEYS_PATH, LAUNCH_PATH, LOGIN_PATH
from grader.web.context import Db, MyTurn, TheService, address_of
from grader.web.pages import sessions
from grader.web.pages.sign_on import ask_to_join
from grader.web.rendering import redirect, render, site_url, url_for

router = APIRouter()

Sent = Annotated[str, Form()]


@router.get(KEYS_PATH)
def lti_keys(db: Db) -> Response:
    return JSONResponse(platforms.key_set(db))


@router.get(LOGIN_PATH)
def lti_login(request: Request, db: Db, login: Annotated[Login, Query()]) -> Response:
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame"):
        # In a frame our cookies would be a third party's, which browsers may block.
        launching.platform_for(db, login)
        query = urlencode(login.model_dump(exclude_defaults=True))
        return render(request, "lti/framed.html", again=f"{LOGIN_PATH}?{query}")
    url, cookie = launching.begin(db, login, site_url(request) + LAUNCH_PATH, address_of(request))
    db.commit()
    response = RedirectResponse(url, 302)
    sessions.remember(request, response, cookie, "begun", handshakes.LIFETIME)
    return response


@router.post(LOGIN_PATH)
def lti_posted_login(request: Request, db: Db, login: Annotated[Login, Form()]) -> Response:
    return lti_login(request, db, login)


@router.post(LAUNCH_PATH)
async def lti_launch(
    request: Request,
    turn: MyTurn,
    state: Sent = "",
    id_token: Sent = "",
    error: Sent = "",
    error_description: Sent = "",
) -> Response:
    if error:
        raise tokens.RefusedLaunchError(f"the platform says {(error_description or error)[:200]!r}")
    begun = await run_in_threadpool(launching.resume, turn.db, state)
    async with turn.given_up():
        # These threads are not the ones that serve requests, so a slow platform holds up no page.
        launch = await asyncio.to_thread(tokens.verify, begun.platform, id_token, begun.nonce)
    secret = await run_in_threadpool(launching.keep, turn.db, begun, launch, address_of(request))
    return redirect(request, "lti_enter", secret=secret)


@router.get("/lti/enter/{secret}")
def lti_enter(request: Request, service: TheService, db: Db, secret: str) -> Response:
    verified, cookie = launching.arrived(db, secret)
    if not sessions.recall(request, cookie):
        cure = "Allow cookies for this site, and open it again from your learning system."
        raise tokens.RefusedLaunchError("its state is from another browser", cure)
    try:
        entry = entering.enter(service, db, verified)
    except MustSignInError as reason:
        claim = claim_of(verified.platform, verified.launch.person)
        db.rollback()
        return ask_to_join(request, db, claim, request.url.path, str(reason))
    in_course = request.app.state.url_for.in_course
    if entry.needs_setup:
        kept = launching.keep_for_setup(db, verified, entry.account)
        then = url_for(request, "lti_setup", secret=kept)
    elif entry.module_id:
        then = in_course(entry.slug, "module_page", module=entry.module_id)
    else:
        then = in_course(entry.slug, "course_map")
    sessions.end_session(request, db)
    response = sessions.begin_session(request, db, entry.account, then)
    sessions.remember(request, response, cookie, "", timedelta(0))
    return response


@router.get("/lti/register/{secret}")
async def lti_register(
    request: Request,
    turn: MyTurn,
    secret: str,
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    await run_in_threadpool(registering.check_invitation, turn.db, secret)
    if not openid_configuration:
        raise UsageError("Give this URL to your learning system, as a tool's registration URL.")
    async with turn.given_up():
        details = await asyncio.to_thread(
            registering.exchange, site_url(request), openid_configuration, registration_token
        )
    platform = await run_in_threadpool(registering.complete, turn.db, secret, details)
    return render(request, "lti/registered.html", platform=platform)
