"""Takes a course's name off the front of a path, so that each route is written once.

/api/v1/courses/cs1/modules and /courses/cs1/api/v1/modules are both /api/v1/modules of `cs1`.
The second form is the one that `ol login URL/courses/cs1` leads to.
"""

import re
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send

_PREFIXED = re.compile(r"(/api/v1)?/courses/([^/]+)(/.*)?", re.DOTALL)
_OF_NO_COURSE = re.compile(r"/api/v1/courses\b.*|(?!/api/v1/).*")
_SLUG = {
    "name": "slug",
    "in": "path",
    "required": True,
    "schema": {"type": "string", "pattern": "^[a-z0-9][a-z0-9_-]*$"},
}


class CoursePrefix:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (found := _PREFIXED.fullmatch(scope["path"])):
            api, scope["course"], rest = found.groups("")
            # The router's redirect from a trailing slash would lead to the first course.
            rest = rest.rstrip("/")
            scope["path"] = api + (rest or ("/course" if api else "/"))
        await self._app(scope, receive, send)


def with_prefixed_paths(description: dict[str, Any]) -> dict[str, Any]:
    """An OpenAPI description that also lists each route of a course under the course's name."""
    prefixed = {
        path.replace("/api/v1", "/api/v1/courses/{slug}", 1): {
            method: operation
            | {
                "operationId": f"{operation['operationId']}_in_course",
                "parameters": [_SLUG, *operation.get("parameters", ())],
                "tags": ["The same, in any course"],
            }
            for method, operation in operations.items()
        }
        for path, operations in description["paths"].items()
        if not _OF_NO_COURSE.fullmatch(path)
    }
    return description | {"paths": description["paths"] | prefixed}
