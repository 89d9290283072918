"""Judgements from earlier audits, kept for as long as nothing that they depend on changes."""

import contextlib
import hashlib
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import msgspec
import platformdirs

from grader.mutation.kill_search import Fate, Judgement

_PACKAGE = Path(__file__).parent.parent


class JudgementCache:
    def __init__(self, context: object) -> None:
        """`context` is what else a judgement depends on: catalog, dependencies and limits."""
        engine = [path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py"))]
        key = _digest(
            msgspec.msgpack.encode([context, engine, sys.version, version("numpy")], order="sorted")
        )
        self._path = platformdirs.user_cache_path("mutation-grader") / f"audit-{key}.json"
        self._known: dict[str, Judgement] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._known = msgspec.json.decode(self._path.read_bytes(), type=dict[str, Judgement])

    def get(self, source: bytes) -> Judgement | None:
        return self._known.get(_digest(source))

    def save(self, judged: Iterable[tuple[bytes, Judgement]]) -> None:
        self._known |= {_digest(code): each for code, each in judged if each.fate != Fate.ERROR}
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(self._known))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
