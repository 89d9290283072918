"""Renders templates, and redirects after a form."""

from functools import partial
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import URL

from grader.reports import wording
from grader.web import formatting
from grader.web.archived import disabled, is_open_in_an_archive
from grader.web.context import Place, csrf_token, slug_of
from grader.web.urls import prefixed

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.web"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    wording=wording, show=formatting, is_open_in_an_archive=is_open_in_an_archive
)
_TEMPLATES.filters["disabled"] = disabled
_TEMPLATES.filters["percent"] = formatting.percent

# What a form's redirect may ask the next page to say.
_DONE = {
    "saved": "Saved.",
    "regrading": "The regrade has started. Reload in a moment to see its result.",
    "no-more": "Nothing else is free to mark.",
    "dropped": "Dropped. They are listed under the role Dropped, where you can take them back.",
    "erased": "Erased. The newest entry says what else that has changed.",
    "published": "Published.",
    "discarded": "Discarded.",
    "copied": "This is the copy. Check its dates, and then add its students.",
    "deleted": "The course is deleted.",
    "under-way": "That has begun. Reload in a moment to see how it went.",
    "revoked": "Revoked.",
    "added": "Added. Invite them below.",
    "imported": "The roster is imported. Invite the students below.",
}


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    state = request.app.state
    place: Place | None = getattr(request.state, "place", None)
    page = _TEMPLATES.get_template(template).render(
        place=place,
        course=place and place.course,
        role=place and place.role,
        archived=place and place.archived,
        zone=place.zone if place else state.service.settings.timezone,
        is_demo=state.is_demo,
        is_signed_in=getattr(request.state, "is_signed_in", False),
        url=own_url(request),
        url_for=partial(state.url_for.in_course, slug_of(request)),
        url_in=state.url_for.in_course,
        user=getattr(request.state, "user", None),
        news_count=getattr(request.state, "news", 0),
        count_flagged=getattr(request.state, "count_flagged", None),
        viewer=getattr(request.state, "viewer", None),
        csrf=csrf_token(request),
        done=_DONE.get(request.query_params.get("done", "")),
        **context,
    )
    return HTMLResponse(page, status)


def own_url(request: Request) -> URL:
    """As the browser has it, with the course's prefix."""
    return request.url.replace(path=prefixed(slug_of(request), request.url.path))


def site_url(request: Request) -> str:
    return str(request.base_url).rstrip("/")


def url_for(request: Request, route: str, /, **parameters: object) -> str:
    path: str = request.app.state.url_for.in_course(slug_of(request), route, **parameters)
    return path


def redirect(
    request: Request, route: str, suffix: str = "", /, **parameters: object
) -> RedirectResponse:
    """Go on to a page by its route's name. `suffix` is a query or a fragment."""
    return RedirectResponse(url_for(request, route, **parameters) + suffix, 303)
