"""A worker's try at making a mutant of a specimen's group, as it is stored."""

from dataclasses import dataclass

import msgspec

from grader.classroom.storage.tables import FollowUp
from grader.mutation.learned.making import LearnedMutant


@dataclass(frozen=True)
class Trial:
    catalog: str
    mutant: LearnedMutant | None = None
    problem: str = ""


def trial_in(row: FollowUp) -> Trial | None:
    return msgspec.json.decode(row.document, type=Trial) if row.document else None
