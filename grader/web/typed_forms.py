"""Forms that come back as they were typed if a value is refused.

A form's texts say less than what is stored: a time loses its offset, and with it which of two
01:30s it was. So a field whose text is unchanged keeps its stored value.
"""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import Depends, Request
from pydantic import ValidationError

from grader.errors import ConflictError, UsageError
from grader.web.context import FORM_LIMITS
from grader.web.problems import status_of

REFUSALS = (UsageError, ValidationError)
SEEN = "seen"
"""The hidden field that says what was stored when the page was made."""

Texts = dict[str, str]


async def _typed(request: Request) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    async with request.form(**FORM_LIMITS) as form:
        for name, value in form.multi_items():
            if isinstance(value, str) and name != "csrf":
                found.setdefault(name, []).append(value)
    return found


Typed = Annotated[dict[str, list[str]], Depends(_typed)]
"""Ask for it before who is calling, so that no turn is held while it is parsed."""


def single(typed: Mapping[str, list[str]]) -> Texts:
    return {name: values[-1] for name, values in typed.items()}


def texts_of(stored: Mapping[str, Any], zone: ZoneInfo) -> Texts:
    texts = {name: _text(value, zone) for name, value in stored.items()}
    return texts | {SEEN: _fingerprint(stored)}


def values_of(texts: Texts, stored: Mapping[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    """Refuses a form that would undo what somebody else has saved since it was opened."""
    if texts.get(SEEN, _fingerprint(stored)) != _fingerprint(stored):
        raise ConflictError(
            "This was changed after you opened the page. Open the page in another tab to see how. "
            "Saving again replaces it with what is below."
        )
    return {
        name: stored[name] if name in stored and text == _text(stored[name], zone) else text
        for name, text in texts.items()
        if name != SEEN
    }


def as_typed(texts: Texts, stored: Mapping[str, Any], zone: ZoneInfo) -> Texts:
    return texts_of(stored, zone) | {name: text for name, text in texts.items() if name != SEEN}


def refusal(error: UsageError | ValidationError, labels: Mapping[str, str]) -> dict[str, Any]:
    """The `status` and the `problem` of the page, which names each field by its label."""
    if isinstance(error, UsageError):
        return {"status": status_of(error), "problem": str(error)}
    causes = []
    for each in error.errors()[:10]:
        name, *within = map(str, each["loc"] or ["The form"])
        where = " ".join([labels.get(name, name[:80]), *within[:1]])
        causes.append(f"{where}: {each['msg'].removeprefix('Value error, ')}.")
    return {"status": 422, "problem": " ".join(causes)}


def _text(value: object, zone: ZoneInfo) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
        case datetime():
            return f"{value.astimezone(zone):%Y-%m-%dT%H:%M:%S}".removesuffix(":00")
    return str(value)


def _fingerprint(stored: Mapping[str, Any]) -> str:
    utc = ZoneInfo("UTC")
    said = sorted((name, text) for name, value in stored.items() if (text := _text(value, utc)))
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16]
