"""Submissions to the toy course."""

from grader.course.loading import load_course
from tests.server import submit
from tests.support import DATA

COURSE = load_course(DATA / "toy_course")
BASE = COURSE.module("base").reference
WORDS = COURSE.module("words")
TESTS = "from toy.words import count\ndef test_it(): assert count('') == 0"


def send_base(client, code=BASE, **options):
    return submit(client, {"base.py": code}, "base", **options)


def send_words(client, code=WORDS.reference, ref_deps=True, wait=100, **files):
    return submit(client, {"words.py": code, **files}, "words", wait, ref_deps=str(ref_deps))


def set_policy(server, module, **policy):
    response = server.instructor.put(f"/api/v1/modules/{module}/policy", json=policy)
    assert response.status_code == 200, response.text


def standing(client, module):
    return client.get(f"/api/v1/modules/{module}").json()
