"""Judgements from earlier audits, kept for as long as nothing that they depend on changes."""

import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from grader.grading.cache import Cache, digest
from grader.mutation.generator import Generated
from grader.mutation.kill_search import Fate, Judgement

_PACKAGE = Path(__file__).parent.parent


class JudgementCache:
    def __init__(self, context: object) -> None:
        """`context` is what else a judgement depends on: catalog, dependencies and limits."""
        engine = [path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py"))]
        key = digest([context, engine, sys.version, version("numpy")])
        self._cache = Cache(f"audit-{key}", dict[str, Judgement])
        self._known = self._cache.read() or {}

    def get(self, mutant: Generated) -> Judgement | None:
        return self._known.get(_key(mutant))

    def save(self, judged: Iterable[tuple[Generated, Judgement]]) -> None:
        self._known |= {_key(mutant): each for mutant, each in judged if each.fate != Fate.ERROR}
        self._cache.write(self._known)


def _key(mutant: Generated) -> str:
    return digest([mutant.file, mutant.source])
