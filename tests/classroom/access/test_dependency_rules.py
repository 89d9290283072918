"""A dependency's verdict does not get round its own module's policy."""

import pytest

from tests.support.courses import copy_course
from tests.support.paths import TOY
from tests.support.processes import eventually
from tests.support.server import Server
from tests.support.toy import BASE, TESTS, ago, send_base, send_words, set_policy

# It fails base's one test, and is good enough for every test of words.
NEARLY = "def split(text): return text.split(' ') if text else []"
OWN_TESTS = {"test_words.py": TESTS}


def with_base(client, code, **options):
    sent = send_words(client, **{"ref_deps": False, "base.py": code, **OWN_TESTS} | options).json()
    return sent | {"report": sent["report"] | {"seed": 0, "tests": len(sent["report"]["tests"])}}


@pytest.mark.parametrize(
    "policy", [{"max_attempts": 1}, {"attempts_per_day": 1}, {"release_at": ago(days=-1)}], ids=min
)
def test_a_file_of_a_limited_module_is_not_judged_for_free(toy, policy):
    student = toy.new_client()
    set_policy(toy, "base", **policy)
    for ref_deps, status in ((False, "BLOCKED"), (True, "PASS")):
        right, wrong = (with_base(student, code, ref_deps=ref_deps) for code in (BASE, NEARLY))
        assert right["report"] == wrong["report"] and right["status"] == status
    assert with_base(toy.new_client("ta"), BASE)["status"] == "PASS"


def test_a_pass_that_cost_an_attempt_is_used(toy):
    student = toy.new_client()
    set_policy(toy, "base", max_attempts=1)
    passed = send_base(student).json()["id"]
    report = with_base(student, NEARLY)["report"]
    assert report["status"] == "PASS"
    assert [(used["source"], used["detail"]) for used in report["dependencies"]] == [
        ("stored", passed)
    ]


def test_a_hidden_test_has_no_say_in_a_dependency(tmp_path, started):
    another = "def test_word(): assert split('a') == ['a']\ndef test_split"
    edit = ("reference/base/test_base.py", "def test_split", another)
    toy = started(Server(tmp_path, GRADER_COURSE=copy_course(tmp_path / "course", TOY, [edit])))
    student = toy.new_client()
    assert with_base(student, NEARLY)["status"] == "BLOCKED"
    set_policy(toy, "base", hidden_tests=["test_split"])
    assert with_base(student, NEARLY)["report"] == with_base(student, BASE)["report"]
    assert send_base(student, NEARLY).json()["status"] == "PASS"
    assert send_words(student, ref_deps=False, **OWN_TESTS).json()["status"] == "PASS"


def test_a_limit_that_was_set_later_takes_no_grade_away_in_a_regrade(toy):
    student = toy.new_client()
    sent = with_base(student, BASE)["id"]
    set_policy(toy, "base", max_attempts=1)
    toy.instructor.post(f"/api/v1/modules/words/regrades?email={student.email}")
    eventually(lambda: toy.query(f"SELECT 1 FROM results WHERE submission_id = '{sent}'")[1:])
    assert student.get(f"/api/v1/submissions/{sent}").json()["status"] == "PASS"
