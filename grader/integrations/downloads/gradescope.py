"""Gradescope's export: a folder or a file for each submission, and a YAML file of the names."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from grader.errors import LimitError, UsageError
from grader.integrations.downloads.entries import Entry, Tops, is_folder
from grader.integrations.downloads.hand_ins import Label, Labels, Sender
from grader.text import clean

METADATA = "submission_metadata.yml"
MAX_METADATA_BYTES = 256 * 2**20
_MAX_DEPTH = 500
_NUMBERED = re.compile(r"(?:submission_)?(\d+)(?:$|[._ -])")


def is_submission(top: str) -> bool:
    return bool(re.fullmatch(r"submission_\d+", top))


def is_numbered(top: str) -> bool:
    return bool(_NUMBERED.match(top))


def gradescope(tops: Tops, known: dict[str, Sender]) -> Labels:
    labels = {}
    for top, entries in tops.items():
        numbered = _NUMBERED.match(top)
        keys = [top, *([f"submission_{numbered[1]}", numbered[1]] if numbered else [])]
        if sender := next((known[key] for key in keys if key in known), None):
            rest = top[numbered.end() :] if numbered else ""
            labels[top] = Label(sender, rest if "." in rest else top)
        elif is_submission(top) and is_folder(entries):
            labels[top] = Label(Sender(top), doubt=f"No {METADATA} says who sent {top}.")
    return labels


def submitters(metadata: Entry) -> dict[str, Sender]:
    """Who sent each submission, by the name of its folder or file."""
    if metadata.size > MAX_METADATA_BYTES:
        raise LimitError(f"{METADATA} is larger than {MAX_METADATA_BYTES >> 20} MiB.")
    try:
        loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
        senders = {}
        for key, about in _outline(yaml.parse(metadata.read(), loader)).items():
            name, sid, email = (
                clean(" & ".join(filter(None, (p.get(field) for p in about["submitters"]))), 1000)
                for field in ("name", "sid", "email")
            )
            senders[key] = Sender(name or key, sid, email, folder=key)
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{METADATA} is not as Gradescope writes it: {cause}") from error
    return senders


@dataclass
class _Open:
    """A list or a mapping whose end is yet to come. `value` is None for one that is passed over."""

    value: Any
    key: str | None = None


def _outline(events: Iterable[Any]) -> Any:
    """The document without the results, which are nearly all of it. Every scalar stays text.

    libyaml's parser has its own stack. `yaml.load` recurses in C, and deep nesting crashes it.
    """
    anchors: dict[str, Any] = {}
    stack = [_Open([])]
    for event in events:
        parent, value = stack[-1], None
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_wanted = event.anchor or (
            parent.value is not None and (len(stack) != 3 or parent.key in (None, "submitters"))
        )
        if isinstance(event, yaml.AliasEvent):
            value = anchors[str(event.anchor)]
        elif isinstance(event, yaml.ScalarEvent):
            value = _text(event) if is_wanted else None
        else:
            if is_wanted:
                value = {} if isinstance(event, yaml.MappingStartEvent) else []
            stack.append(_Open(value))
            if len(stack) > _MAX_DEPTH:
                raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
        if event.anchor:
            anchors[event.anchor] = value
        _put(parent, value)
    (document,) = stack[0].value
    return document


def _put(parent: _Open, value: Any) -> None:
    if isinstance(parent.value, list):
        parent.value.append(value)
    elif parent.value is not None and parent.key is None:
        parent.key = value.removeprefix(":") if isinstance(value, str) else ""
    elif parent.value is not None:
        parent.value[parent.key], parent.key = value, None


def _text(event: Any) -> str:
    if (event.tag or "").endswith("binary"):
        return base64.b64decode(event.value).decode(errors="replace")
    return "" if not event.style and event.value in ("~", "null") else " ".join(event.value.split())
