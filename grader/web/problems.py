"""Every error becomes a problem document, or a page that says the same."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import DataError, IntegrityError
from sqlalchemy.exc import TimeoutError as NoConnectionError
from starlette.exceptions import HTTPException

from grader.classroom.accounts.entering import NotInCourseError
from grader.classroom.storage.database import UNAVAILABLE, refers_to_nothing
from grader.errors import (
    ConflictError,
    ForbiddenError,
    LimitError,
    NotFoundError,
    NoVersionError,
    TooSoonError,
    UsageError,
)
from grader.integrations.lti.connection import PlatformError
from grader.text import clean
from grader.web.context import FORM_LIMITS, is_api, slug_of
from grader.web.documents import Problem
from grader.web.rendering import own_url, redirect, render, url_for

MEDIA_TYPE = "application/problem+json"

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "A problem document that names the cause.",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
}

_AWAY = (*UNAVAILABLE, NoConnectionError)
_STATUSES = {
    PlatformError: 502,
    ForbiddenError: 403,
    TooSoonError: 429,
    LimitError: 413,
    NotFoundError: 404,
    ConflictError: 409,
    UsageError: 422,
}

_log = logging.getLogger(__name__)


def problem(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=clean(detail))
    if is_api(request):
        return JSONResponse(document.model_dump(), status, headers, MEDIA_TYPE)
    if status == 401 and (request.method == "GET" or request.url.path == "/sign-out"):
        then = own_url(request).path if request.method == "GET" else url_for(request, "course_map")
        return redirect(request, "sign_in_form", f"?{urlencode({'then': then})}")
    if status == 401:
        document.detail = (
            "Your session has ended, so nothing was saved. Keep your text, and sign in."
        )
    was_typed = request.method == "POST" and not request.url.path.startswith("/lti/")
    page = render(request, "problem.html", status=status, problem=document, was_typed=was_typed)
    page.headers.update(headers or {})
    return page


def status_of(error: UsageError) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def install(app: FastAPI) -> None:
    for kind in (*_STATUSES, HTTPException, RequestValidationError, DataError, *_AWAY, Exception):
        app.add_exception_handler(kind, _translate)
    app.add_exception_handler(IntegrityError, _deleted_meanwhile)


async def _deleted_meanwhile(request: Request, error: Exception) -> Response:
    if not (isinstance(error, IntegrityError) and refers_to_nothing(error)):
        raise error
    _log.warning("a row has gone", extra={"cause": str(error.orig)})
    return problem(request, 409, "Nothing was saved: what this is about has just been deleted.")


def _past_form_limit(detail: str) -> str:
    """Starlette tells which limit a form met only in its words."""
    if detail.startswith("Too many files"):
        return f"The upload holds more than {FORM_LIMITS['max_files']} files. Send only your code."
    if detail.startswith("Too many fields"):
        return f"The form holds more than {FORM_LIMITS['max_fields']} fields."
    return ""


def _cause(error: Mapping[str, Any]) -> str:
    field, said = ".".join(map(str, error["loc"][1:])), error["msg"].removeprefix("Value error, ")
    return f"{field}: {said}." if field else f"{said[:1].upper()}{said[1:]}."


async def _translate(request: Request, error: Exception) -> Response:
    match error:
        case NotInCourseError() if request.url.path == "/" and not slug_of(request):
            return redirect(request, "courses")
        case NoVersionError() if getattr(request.state, "is_staff", False) and not is_api(request):
            return redirect(request, "course_files")
        case HTTPException(status_code=400) if cause := _past_form_limit(error.detail):
            return problem(request, 413, cause)
        case HTTPException():
            return problem(request, error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return problem(request, 422, " ".join(map(_cause, error.errors())))
        case DataError():
            return problem(request, 422, "A value is too long, or holds a NUL character.")
    if isinstance(error, _AWAY):
        _log.error(
            "the database is unavailable", extra={"cause": str(getattr(error, "orig", error))}
        )
        detail = "The database cannot be used just now, so this is not confirmed. Try again."
        return problem(request, 503, detail, {"Retry-After": "5"})
    wait = {"Retry-After": f"{error.seconds:.0f}"} if isinstance(error, TooSoonError) else {}
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return problem(request, status, str(error), wait)
    return problem(request, 500, "The grader failed, through no fault of yours. Try again.")
