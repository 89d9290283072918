"""Paths by the name of their route, so that no link spells one out."""

import contextlib
from urllib.parse import quote

from starlette.routing import NoMatchFound, Router

_OF_NO_COURSE = ("/static/", "/docs", "/lti/", "/courses", "/api/v1/courses")


class Urls:
    def __init__(self, *routers: Router) -> None:
        """Where routes share a name, as a page and its API function do, the first router wins."""
        self._routers = routers
        # Routers search their routes one by one, which is slow for a page of a hundred links.
        self._patterns: dict[tuple[str, ...], str] = {}

    def __call__(self, route: str, /, **parameters: object) -> str:
        key = (route, *parameters)
        if key not in self._patterns:
            self._patterns[key] = self._pattern(route, {name: f"{{{name}}}" for name in parameters})
        quoted = {name: quote(str(value), safe="") for name, value in parameters.items()}
        return self._patterns[key].format_map(quoted)

    def in_course(self, slug: str | None, route: str, /, **parameters: object) -> str:
        path = self(route, **parameters)
        return path if path.startswith(_OF_NO_COURSE) else prefixed(slug, path)

    def _pattern(self, route: str, placeholders: dict[str, str]) -> str:
        for router in self._routers:
            with contextlib.suppress(NoMatchFound):
                return router.url_path_for(route, **placeholders)
        raise NoMatchFound(route, placeholders)


def prefixed(slug: str | None, path: str) -> str:
    """The reverse of what `CoursePrefix` does."""
    if slug is None:
        return path
    api = "/api/v1" if path.startswith("/api/v1/") else ""
    return f"{api}/courses/{quote(slug, safe='')}{path.removeprefix(api)}"
