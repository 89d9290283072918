"""Submissions to the toy course."""

import csv
from datetime import UTC, datetime, timedelta

from grader.course.loading import load_course
from tests.support.paths import TOY
from tests.support.server import submit

COURSE = load_course(TOY)
BASE = COURSE.module("base").reference
WORDS = COURSE.module("words")
TESTS = "from toy.words import count\ndef test_it(): assert count('') == 0"
WRONG = b"def split(text): return []"


def send_base(client, code=BASE, **options):
    return submit(client, {"base.py": code}, "base", **options)


def send_words(client, code=WORDS.reference, ref_deps=True, wait=100, **files):
    return submit(client, {"words.py": code, **files}, "words", wait, ref_deps=str(ref_deps))


def set_policy(server, module, **policy):
    response = server.instructor.put(f"/api/v1/modules/{module}/policy", json=policy)
    assert response.status_code == 200, response.text


def standing(client, module):
    return client.get(f"/api/v1/modules/{module}").json()


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def adjust(server, student, module, **adjustment):
    return server.instructor.put(f"/api/v1/people/{student.id}/modules/{module}", json=adjustment)


def gradebook_row(server, student, query=""):
    text = server.instructor.get(f"/api/v1/gradebook.csv{query}").content.decode("utf-8-sig")
    rows = list(csv.reader(text.splitlines()))
    return rows[:2], next(row for row in rows if student.email in row)


def stored_grade(server, student, module="base"):
    """What the gradebook reads. A student's own pages work theirs out anew."""
    where = f"user_id = {student.id} AND module = '{module}'"
    return next(
        (row[0] for row in server.query(f"SELECT grade FROM standings WHERE {where}")), None
    )
