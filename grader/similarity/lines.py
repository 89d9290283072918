"""Who has a line of code, as a reader would judge it: names, strings and spacing aside."""

import builtins
import functools
import keyword
import re
from collections import Counter
from collections.abc import Sequence

from grader.similarity.works import Work

_TOKEN = re.compile(r"""#.*|"[^"]*+"?|'[^']*+'?|\.?\w++|\S""")
_KEPT = frozenset([*keyword.kwlist, *dir(builtins)])
_MAX_LINE_CHARS = 400


class Lines:
    """Fingerprints cannot say this: a common line has rare ones if a line before it is rare."""

    def __init__(self, works: Sequence[Work], voters: Sequence[int]) -> None:
        self._voters = voters
        form = functools.cache(_form)
        self._forms = [
            {
                file: [form(line[:_MAX_LINE_CHARS]) for line in text.split("\n")]
                for file, text in work.code.files.items()
            }
            for work in works
        ]
        self._held: dict[int, set[str]] = {}
        for voter, files in zip(voters, self._forms, strict=True):
            self._held.setdefault(voter, set()).update(*files.values())
        self._counts = Counter(form for held in self._held.values() for form in held)

    def others(self, work: int, partner: int, file: str, number: int) -> int | None:
        """How many voters have the line, besides the pair's. None if it has no code."""
        if not (form := "".join(self._forms[work][file][number - 1 : number])):
            return None
        theirs = {self._voters[work], self._voters[partner]}
        return self._counts[form] - sum(form in self._held[voter] for voter in theirs)


def _form(line: str) -> str:
    return " ".join(
        '"' if token[0] in "\"'" else "_" if token.isidentifier() and token not in _KEPT else token
        for token in _TOKEN.findall(line)
        if token[0] != "#"
    )
