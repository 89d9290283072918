"""What may still be sent to an archived course. Every other form and change is refused."""

import re

_STILL_OPEN = re.compile(
    r"(/api/v1)?(/courses/[^/]+)?(/dashboard)?"
    r"(/course(/copy|/archived|/delete)?|/gradebook/canvas(\.csv|/preview)|/account.*|/sign-out)"
)


def is_open_in_an_archive(path: str) -> bool:
    return bool(_STILL_OPEN.fullmatch(path.partition("?")[0]))
