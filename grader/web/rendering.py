from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from grader.reports import wording
from grader.web.context import csrf_token

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["wording"] = wording


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    page = _TEMPLATES.get_template(template).render(
        course=request.app.state.classroom.course,
        user=getattr(request.state, "user", None),
        csrf=csrf_token(request),
        **context,
    )
    return HTMLResponse(page, status)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
