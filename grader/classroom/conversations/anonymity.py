"""Keeps who wrote a submission out of what a marker is shown."""

import html
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.classroom.storage.tables import User
from grader.submission.file_names import is_notebook, is_python

HIDDEN = "[student]"

_SUFFIX = re.compile(r"\.(png|jpe?g|gif|svg|pdf|html|txt|md|csv|json|zip|docx|xlsx|tex)")
_MARKUP = re.compile(r"(<(?!a )[^>]*>)")
_SHORTEST_ID = 5


def neutral_name(number: int, name: str) -> str:
    """It keeps only a suffix that cannot be a surname."""
    suffix = PurePosixPath(name).suffix.lower()
    suffix = ".py" if is_python(name) else suffix if _SUFFIX.fullmatch(suffix) else ""
    return f"file-{number}{'.ipynb' if is_notebook(name) else suffix}"


class Mask:
    """Hides these people's names, addresses and ids wherever they have typed them."""

    def __init__(self, people: Iterable[User]) -> None:
        whole, parts = set(), set()
        for user in people:
            words = user.name.replace(",", " ").split()
            ids = (user.student_id, user.login)
            whole |= {user.email, *(each for each in ids if len(each) >= _SHORTEST_ID)}
            whole |= {user.name, " ".join(words), " ".join(words[::-1])} if words[1:] else set()
            parts |= {word for word in words if len(word) > 2}
        # A lone word must match in its case, or a Max would take every `max` out of the code.
        choices = [*(f"(?i:{each})" for each in _spellings(whole)), *_spellings(parts)]
        self._pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(choices) or '(?!)'})(?![^\W_])")

    def text(self, text: str) -> str:
        return self._pattern.sub(HIDDEN, text)

    def html(self, markup: str) -> str:
        """Of the tags, only a link's can hold what a person wrote."""
        pieces = _MARKUP.split(markup)
        pieces[::2] = map(self.text, pieces[::2])
        return "".join(pieces)


def _spellings(names: set[str]) -> list[str]:
    escaped = {
        html.escape(name).replace("&#x27;", sign) for name in names for sign in ("'", "&#39;")
    }
    return [re.escape(each) for each in sorted(names | escaped, key=len, reverse=True)]
