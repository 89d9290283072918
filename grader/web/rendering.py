"""Renders templates, and redirects after a form."""

from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from grader.reports import wording
from grader.web import formatting
from grader.web.context import csrf_token

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.web"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(wording=wording, show=formatting)
_TEMPLATES.filters["percent"] = formatting.percent

# What a form's redirect may ask the next page to say.
_DONE = {
    "saved": "Saved.",
    "revoked": "Revoked.",
    "added": "Added. Make a link below to invite them.",
    "imported": "The roster is imported. Invitation links are below.",
}


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    classroom = request.app.state.classroom
    page = _TEMPLATES.get_template(template).render(
        course=classroom.courses.last_seen,
        zone=classroom.settings.timezone,
        is_demo=request.app.state.is_demo,
        url=request.url,
        url_for=request.app.state.url_for,
        user=getattr(request.state, "user", None),
        role=getattr(request.state, "role", None),
        csrf=csrf_token(request),
        done=_DONE.get(request.query_params.get("done", "")),
        **context,
    )
    return HTMLResponse(page, status)


def url_for(request: Request, route: str, /, **parameters: object) -> str:
    path: str = request.app.state.url_for(route, **parameters)
    return path


def redirect(
    request: Request, route: str, suffix: str = "", /, **parameters: object
) -> RedirectResponse:
    """Go on to a page by its route's name. `suffix` is a query or a fragment."""
    return RedirectResponse(url_for(request, route, **parameters) + suffix, 303)
