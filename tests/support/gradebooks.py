"""A class whose grades a test sets up directly."""

import csv
import io
import secrets
from contextlib import contextmanager

from grader.classroom.grades import standings
from grader.classroom.grades.rubric import Rubric
from grader.classroom.grades.rules import row_to_change
from grader.classroom.storage.tables import Marking, Team, TeamMember
from tests.support.toy import adjust


def own_course(site):
    return site.add_course(f"c{secrets.token_hex(4)}")


def rows_of(response):
    assert response.status_code == 200, response.text
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def give(room, student, module, percent):
    adjust(room, student, module, override_percent=percent, reason="On paper").raise_for_status()


@contextmanager
def changing(room, module):
    with room.classroom.sessions.begin() as db:
        yield db
        standings.refresh(db, module)


def set_rules(room, module, **values):
    with changing(room, module) as db:
        row = row_to_change(db, module)
        for name, value in values.items():
            setattr(row, name, value)


def set_rubric(room, module, **percents):
    items = [{"id": key, "text": key, "percent": each} for key, each in percents.items()]
    set_rules(room, module, rubric=Rubric(items=items).model_dump_json())


def mark(room, module, submission_id, *items):
    marker = room.instructor.id
    with changing(room, module) as db:
        db.add(Marking(submission_id=submission_id, module=module, items=items, marker_id=marker))


def team_up(room, module, *members):
    with changing(room, module) as db:
        db.add(team := Team(module=module))
        db.flush()
        db.add_all(TeamMember(user_id=m.id, module=module, team_id=team.id) for m in members)
