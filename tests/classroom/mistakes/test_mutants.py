import tomllib

import pytest

from grader.classroom.jobs.follow_ups import steps
from grader.grading.report import MutantResult, MutationScore
from grader.mutation.learned.making import LearnedMutant
from tests.classroom.mistakes.conftest import MISTAKES
from tests.support.server import assert_problem
from tests.support.toy import set_policy

MUTANT = LearnedMutant("def count(text): return 1\n", ("test_count",))


@pytest.fixture(autouse=True)
def _nothing_runs(monkeypatch):
    def score_against(pool, course, module, files, mutants, seed):
        assert all(mutant.manifest.untrusted for mutant in mutants)
        rows = [MutantResult(mutant.id, "survived", []) for mutant in mutants]
        return MutationScore(score=0, killed=0, total=len(rows), mutants=rows, tests=["test_mine"])

    monkeypatch.setattr(steps, "learn", lambda *_: MUTANT)
    monkeypatch.setattr(steps, "score_against", score_against)


def test_a_chosen_mistake_is_listed_outside_the_bar_while_a_visible_test_shows_it(room):
    room.send(test_count=1)
    present = room.send()
    mistake = f"{MISTAKES}/{room.name('Off by one')}"
    assert_problem(room.staff.put(f"{mistake}/scoring"), 409, "still trying")
    room.follow_up()
    assert tomllib.loads(room.staff.get(f"{mistake}/mutant.toml").text)["title"] == "Off by one"

    def rows(read):
        report = read()["report"]
        assert (report["status"], report["score"], report["mutation"]["total"]) == ("PASS", 1, 2)
        return [(row["id"], row["nudge"]) for row in report["mutation"]["mutants"]]

    room.staff.put(f"{mistake}/scoring").raise_for_status()
    future = room.send()
    room.follow_up()
    assert rows(present) == rows(future) == [(MUTANT.id, "No test catches this: Off by one")]
    set_policy(room.site, "words", hidden_tests=["test_count"])
    assert rows(present) == []
    room.staff.delete(f"{mistake}/scoring").raise_for_status()
    assert_problem(room.staff.put(f"{mistake}/scoring"), 409, "Only hidden tests")
    set_policy(room.site, "words")
    assert rows(present) == []
