"""What may still be sent to an archived course. Every other form and change is refused."""

import re

from markupsafe import Markup

_STILL_OPEN = re.compile(
    r"(/api/v1)?(/courses/[^/]+)?(/dashboard)?"
    r"(/course(/copy|/archived|/delete)?|/gradebook/canvas(\.csv|/preview)|/account.*|/sign-out"
    # A reset by a later course's instructor leaves a student waiting for a link to this one.
    r"|/people/[^/]+/link|/invitations\.csv)"
)


def is_open_in_an_archive(path: str) -> bool:
    return bool(_STILL_OPEN.fullmatch(path.partition("?")[0]))


def disabled(form: Markup) -> Markup:
    """A disabled fieldset would do, but it counts a table's scrolling region as disabled too."""
    return Markup(re.sub(r"<(input|select|textarea|button)\b", r"<\1 disabled", str(form)))
