"""A site whose reports say what each test asks for, without running anything."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from grader.classroom.jobs.follow_ups import steps
from grader.grading import report as reports
from grader.grading.feedback.findings import findings_again
from grader.grading.scoring import scored
from grader.sandbox.host.outcomes import Verdict
from tests.support.canned import CannedGrader
from tests.support.canned_site import CannedSite
from tests.support.speeds import exhaustive
from tests.support.toy import send_words

MISTAKES = "/api/v1/modules/words/mistakes"
NO_KILLS = reports.MutationScore(score=0, killed=0, total=2, mutants=[], tests=["test_mine"])

on_both_databases = pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])


class ScriptedGrader(CannedGrader):
    """A submission is a map from each test that it fails to its answer there."""

    seeds = []

    def grade(self, request):
        self.seeds.append(request.seed)
        answers = json.loads(request.uploads[0].content)
        tests = [
            reports.TestResult(
                name=test.name,
                kinds=[],
                seconds=0,
                verdict=Verdict.FAILED if test.name in answers else Verdict.PASSED,
                **(failure(test.name, answers[test.name]) if test.name in answers else {}),
            )
            for test in request.module.tests
        ]
        report = self.ungraded(request.module.id, request.seed, reports.Status.FAIL, "")
        report = replace(report, tests=tests, mutation=NO_KILLS)
        return scored(replace(report, findings=findings_again(request.module, report)))


def failure(test, answer):
    facts = {"code": f"{test[5:]}()", "function": test[5:], "message": f"{test} is wrong"}
    return facts | {"expected": "0", "actual": str(answer)}


class Classroom:
    def __init__(self, site):
        self.site, self.staff = site, site.instructor

    def send(self, student=None, **answers):
        """Returns a function that reads the submission as its owner."""
        student = student or self.site.new_client()
        key = send_words(student, json.dumps(answers)).json()["id"]
        return lambda: student.get(f"/api/v1/submissions/{key}").json()

    def groups(self):
        return self.staff.get("/api/v1/modules/words/groups").json()["items"]

    def mistakes(self):
        return self.staff.get(MISTAKES).json()

    def name(self, title, group=0):
        new = {"group": self.groups()[group]["key"], "title": title, "hint": f"Hint: {title}"}
        return self.staff.post(MISTAKES, json=new).raise_for_status().json()["id"]

    def follow_up(self):
        with self.site.classroom.sessions() as db:
            course = self.site.classroom.courses.current(db)
        while steps.take_next(self.site.jobs, course, "a worker"):
            pass


@pytest.fixture
def store():
    return "sqlite"


@pytest.fixture
def room(store, new_database, monkeypatch):
    with closing(CannedSite(new_database(store))) as site:
        site.jobs.grader = ScriptedGrader
        monkeypatch.setattr(ScriptedGrader, "seeds", [])
        monkeypatch.setattr(steps, "Grader", lambda course, *_: ScriptedGrader(course))
        monkeypatch.setattr(steps, "locate", lambda *_: None)
        yield Classroom(site)


def titles(read):
    return [finding["title"] for finding in read()["report"]["findings"]]
