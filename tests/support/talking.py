"""A student's submission, and the comments on it."""

from datetime import timedelta

from sqlalchemy import update

from grader.classroom.grades.rules import row_to_change
from grader.classroom.storage.tables import Comment, Owner, Result, now
from tests.support.server import submit
from tests.support.toy import BASE

BROKEN = "def (\n"
"""It gets a result with no container, whatever is sent beside it."""


class Talk:
    def __init__(self, site, files=None, module="base", **details):
        self.site, self.staff, self.student = site, site.instructor, site.new_client(**details)
        self.id = submit(self.student, files or {"base.py": BASE}, module).json()["id"]
        self.module = module
        self.page, self.api = f"/submissions/{self.id}", f"/api/v1/submissions/{self.id}"

    def try_comment(self, text="Look.", **more):
        return self.staff.post(f"{self.api}/comments", json={"text": text, **more})

    def comment(self, text="Look.", **more):
        response = self.try_comment(text, **more)
        assert response.status_code == 204, response.text
        return self.seen_by(self.staff)[-1]["id"]

    def ask(self, text="Why?", by=None):
        return (by or self.student).post(f"{self.api}/request", json={"text": text})

    def reply(self, by, to, text="So.", **more):
        return by.post(f"{self.api}/comments/{to}/replies", json={"text": text, **more})

    def seen_by(self, client):
        return client.get(f"{self.api}/comments").json()

    def request(self):
        return self.student.get(f"{self.api}/request").json()

    def add_teammate(self):
        mate = self.site.new_client()
        with self.site.classroom.sessions.begin() as db:
            db.add(Owner(user_id=mate.id, submission_id=self.id))
        return mate

    def set_published(self, days_ago):
        with self.site.classroom.sessions.begin() as db:
            at = None if days_ago is None else now() - timedelta(days_ago)
            row_to_change(db, self.module).marks_published_at = at

    def age(self, days):
        """Its result and its comments, none of them held, become this old."""
        then, its = now() - timedelta(days), {"submission_id": self.id}
        with self.site.classroom.sessions.begin() as db:
            db.execute(update(Result).filter_by(**its).values(graded_at=then))
            db.execute(update(Comment).filter_by(**its).values(at=then, sent_at=then))


def news(client):
    found = client.get("/api/v1/news").json()
    assert found["count"] == len(found["items"])
    return [item["kind"] for item in found["items"]]
