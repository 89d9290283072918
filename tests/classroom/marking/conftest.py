"""A course of its own for each test, so that the queue holds only that test's work."""

import secrets

import pytest

from tests.support.toy import BASE, send_base

MODULE = "/api/v1/modules/base"
ITEMS = [
    {"id": 1, "text": "Style", "percent": -2},
    {"id": "no/docs", "text": "No docstring", "percent": -10},
]


class Desk:
    def __init__(self, site):
        self.site, self.instructor = site, site.instructor
        self.ann, self.bob = (site.new_client("ta", name=name) for name in ("Ann", "Bob"))
        self.set_rubric(ITEMS).raise_for_status()

    def set_rubric(self, items, by=None):
        return (by or self.instructor).put(f"{MODULE}/rubric", json={"items": items})

    def student(self, code=BASE, **details):
        """With `sent`, the id of their submission."""
        student = self.site.new_client(**details)
        student.sent = send(student, code)
        return student

    def team(self, *members):
        new = {"members": [member.email for member in members]}
        self.instructor.post(f"{MODULE}/teams", json=new).raise_for_status()

    def grade(self, student):
        """As staff see it."""
        modules = self.instructor.get(f"/api/v1/people/{student.id}").json()["modules"]
        stored = f"SELECT grade FROM standings WHERE user_id = {student.id} AND module = 'base'"
        assert self.site.query(stored)[0][0] == modules[0]["grade"]
        return modules[0]["grade"]

    def queue(self, by=None, **only):
        return (by or self.ann).get(f"{MODULE}/marks/queue", params=only).json()["items"]

    def listed(self, by=None, **only):
        return [entry["submission_id"] for entry in self.queue(by, **only)]

    def share(self, **how):
        return self.instructor.put(f"{MODULE}/marks/shares", json=how)


def send(student, code=BASE):
    return send_base(student, code).json()["id"]


def mark(by, key, items, **more):
    return by.put(f"/api/v1/submissions/{key}/marks", json={"items": items, **more})


def marks(by, key):
    return by.get(f"/api/v1/submissions/{key}/marks").json()


def take_next(by, **more):
    return by.post(f"{MODULE}/marks/next", params=more).json()["submission_id"]


@pytest.fixture
def desk(site):
    return Desk(site.add_course(f"marking-{secrets.token_hex(4)}"))
