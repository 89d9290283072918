"""Which of Canvas's columns each module goes in: as chosen, as last time, or as its name hints."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import CanvasColumn
from grader.course.model import Module
from grader.integrations.canvas.reading import Assignment

NEW = "new"
Assignments = Mapping[str, Assignment]


@dataclass(frozen=True)
class Choice:
    column: str
    """An assignment's id, `NEW`, or empty to leave the module out."""
    basis: Literal["chosen", "remembered", "guessed", "open"]
    doubt: str = ""


def suggest(db: Session, modules: Sequence[Module], assignments: Assignments) -> dict[str, Choice]:
    last = {row.module: row.assignment for row in db.scalars(select(CanvasColumn))}
    choices = {
        m.id: Choice(last[m.id], "remembered")
        for m in modules
        if last.get(m.id) == "" or last.get(m.id) in assignments
    }
    taken = {choice.column for choice in choices.values()}
    free = {key: each for key, each in assignments.items() if key not in taken}
    choices |= guess([module for module in modules if module.id not in choices], free)
    for key, choice in choices.items():
        if choice.basis != "remembered" and key in last:
            gone = f"Its column of last time, number {last[key]}, is not in this file. "
            choices[key] = Choice(choice.column, choice.basis, (gone + choice.doubt).strip())
    return {module.id: choices[module.id] for module in modules}


def guess(modules: Sequence[Module], assignments: Assignments) -> dict[str, Choice]:
    """Only where one module and one column fit each other, and no other fits as well."""
    titles = {key: _words(each.title) for key, each in assignments.items()}
    names = {m.id: [_words(m.id), _words(m.manifest.title)] for m in modules}
    exact = {
        module: [k for k, title in titles.items() if title.strip() and title in (a, b, a + b[1:])]
        for module, (a, b) in names.items()
    }
    named = {key for found in exact.values() for key in found}
    fits = {
        module: exact[module]
        or [
            key
            for key, title in titles.items()
            if key not in named and any(name.strip() and name in title for name in names[module])
        ]
        for module in names
    }
    claims = Counter(key for found in fits.values() for key in found)
    choices = {}
    for module, found in fits.items():
        headers = " or ".join(assignments[key].header for key in found[:5])
        if len(found) == 1 and claims[found[0]] == 1:
            choices[module] = Choice(found[0], "guessed")
        elif len(found) == 1:
            choices[module] = Choice("", "open", f"{headers} fits another module as well. Choose.")
        else:
            choices[module] = Choice("", "open", headers and f"It could be {headers}. Choose.")
    return choices


def remember(
    db: Session, modules: Sequence[Module], assignments: Assignments, chosen: Mapping[str, str]
) -> None:
    """A module that was left out is remembered so only if a column had been offered for it."""
    lock_for_writing(db, f"canvas columns {course_id_of(db)}")
    offered = suggest(db, modules, assignments)
    stored = {row.module: row for row in db.scalars(select(CanvasColumn))}
    for module, column in chosen.items():
        row = stored.get(module)
        if column == NEW and row:
            db.delete(row)
        elif column != NEW and (column or offered[module].column):
            db.add(row := row or CanvasColumn(module=module))
            row.assignment = column


def _words(name: str) -> str:
    """` hw 1 ` for `HW1` and `hw_01`, so that it is in `HW 1: Loops` and not in `HW10`."""
    found = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", name[:300]).casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in found)} "
