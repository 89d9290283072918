import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import eventually
from tests.web.toy import BASE, TESTS, WORDS, send_base, send_words, set_policy, standing

WRONG = b"def split(text): return []"


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def adjust(toy, student, module, **adjustment):
    return toy.instructor.put(f"/api/v1/people/{student.id}/modules/{module}", json=adjustment)


def gradebook_row(toy, student, query=""):
    text = toy.instructor.get(f"/api/v1/gradebook.csv{query}").content.decode("utf-8-sig")
    rows = list(csv.reader(text.splitlines()))
    return rows[:2], next(row for row in rows if student.email in row)


def test_lateness_extensions_and_overrides_reach_student_and_gradebook(toy):
    student = toy.new_client(name="Ada", student_id="007", canvas_id="55", section="A")
    send_base(student)

    def grades():
        return standing(student, "base")["grade"], gradebook_row(toy, student)[1][4:]

    set_policy(toy, "base", due_at=ago(hours=30), late_percent_per_day=25)
    assert grades() == (0.5, ["50.00", ""])
    adjust(toy, student, "base", extension_days=1)
    assert grades() == (0.75, ["75.00", ""])
    assert "needs a reason" in adjust(toy, student, "base", override_percent=90).text
    adjust(toy, student, "base", override_percent=90, reason="Was ill")
    assert grades() == (0.9, ["90.00", ""])
    assert "override 90%" in toy.instructor.get("/api/v1/log").json()[1]["action"]

    (header, points), row = gradebook_row(toy, student, "?format=canvas")
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "base", "words"]
    assert points[0] == "    Points Possible"
    assert row == ["Ada", "55", "007", student.email, "A", "90.00", ""]


def test_attempts_cannot_be_overdrawn_and_free_results_cost_none(toy):
    student = toy.new_client()
    set_policy(toy, "base", max_attempts=2)
    assert send_base(student, "def (").json()["status"] == "INVALID"
    assert standing(student, "base")["attempts_left"] == 2
    with ThreadPoolExecutor(6) as threads:
        codes = threads.map(lambda _: send_base(student, WRONG).status_code, range(6))
    assert sorted(codes) == [201, 201, 403, 403, 403, 403]


def test_a_daily_limit_says_when_to_come_back_and_spares_a_retry(toy):
    student, key = toy.new_client(), {"Idempotency-Key": "once"}
    set_policy(toy, "base", attempts_per_day=1)
    first = send_base(student, headers=key).json()["id"]
    assert send_base(student, headers=key).json()["id"] == first
    refused = send_base(student)
    assert refused.status_code == 429 and 0 < int(refused.headers["Retry-After"]) <= 25 * 3600


def test_where_attempts_are_limited_free_results_show_no_verdicts(toy):
    student = toy.new_client()
    for module in ("base", "words"):
        set_policy(toy, module, max_attempts=1)
    sent = send_words(student, ref_deps=False, **{"base.py": WRONG}).json()
    report = sent["report"]
    assert (report["status"], report["tests"], report["score"], sent["score"]) == (
        "BLOCKED",
        [],
        0,
        0,
    )
    assert "test_split" not in str(sent)
    assert toy.instructor.get(f"/api/v1/submissions/{sent['id']}").json()["report"]["tests"]
    assert standing(student, "words")["attempts_left"] == 1


def test_hidden_tests_count_but_show_only_after_the_students_own_deadline(toy):
    student = toy.new_client()
    policy = {"hidden_tests": ["test_refusal"], "reveal": "after the deadline"}
    set_policy(toy, "words", **policy)
    sent = send_words(student, WORDS.mutants[1].source, **{"test_words.py": TESTS}).json()
    report = sent["report"]
    assert (sent["status"], report["score"], report["hidden_tests"]) == ("PASS", 1, 1)
    assert (report["findings"], report["mutants"], standing(student, "words")["grade"]) == (
        [],
        [],
        1,
    )
    assert student.get("/api/v1/submissions?status=FAIL").json()["items"] == []
    assert gradebook_row(toy, student)[1][-1] == "90.00"

    set_policy(toy, "words", **policy, due_at=ago(hours=1))
    assert student.get(f"/api/v1/submissions/{sent['id']}").json()["status"] == "FAIL"
    adjust(toy, student, "words", extension_days=1)
    assert student.get(f"/api/v1/submissions/{sent['id']}").json()["status"] == "PASS"


def test_a_module_does_not_exist_before_its_release(toy):
    student = toy.new_client()
    set_policy(toy, "words", release_at=ago(days=-1))
    assert [module["id"] for module in student.get("/api/v1/modules").json()] == ["base"]
    assert send_words(student).status_code == student.get("/modules/words/stub").status_code == 404
    assert send_words(toy.new_client("ta")).status_code == 201


def test_the_reference_shows_only_after_a_pass_and_only_if_allowed(toy):
    student = toy.new_client()
    failed = send_base(student, WRONG).json()["id"]

    def diff(against="reference"):
        return student.get(f"/api/v1/submissions/{failed}/diff", params={"against": against})

    set_policy(toy, "base", show_reference=True)
    assert diff().status_code == 403
    passed = send_base(student, b"def split(text): return text.split()").json()["id"]
    assert "-def unlisted():" in diff().text
    assert "-def split(text): return text.split()\n+def split(text): return []" in diff(passed).text
    set_policy(toy, "base")
    assert diff().status_code == 403


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ({"hidden_tests": ["test_nothing"]}, "has no test"),
        ({"hidden_tests": ["test_split"]}, "must stay visible"),
        ({"release_at": "2027-02-01T00:00", "due_at": "2027-01-01T00:00"}, "before the release"),
        ({"due_at": "2027-03-14T02:30"}, "clocks change in America/Chicago"),
    ],
)
def test_a_policy_that_makes_no_sense_is_refused(toy, policy, words):
    response = toy.instructor.put("/api/v1/modules/base/policy", json=policy)
    assert response.status_code == 422 and words in response.json()["detail"]


def test_the_dashboard_counts_each_students_latest_work(toy):
    stuck, blocked, mended, _ = (toy.new_client(section="counted") for _ in range(4))
    for _ in range(5):
        send_words(stuck, WORDS.mutants[0].source)
    send_words(blocked, ref_deps=False)
    send_words(mended, WORDS.mutants[0].source)
    send_words(mended, **{"base.py": BASE, "test_words.py": TESTS})

    def get(path, **query):
        return toy.instructor.get(f"/api/v1/{path}", params={"section": "counted", **query}).json()

    overview = get("overview")
    assert overview["modules"][1] == {
        "module": "words",
        "students": {"passed": 1, "assisted": 0, "failing": 1, "blocked": 1, "not started": 1},
        "blocked_on": {"base": 1},
    }
    assert [(row["user_id"], row["attempts"]) for row in overview["stuck"]] == [(stuck.id, 5)]
    assert sum(overview["submissions_by_day"].values()) >= 8
    rates = get("modules/words/rates")
    assert (rates["students"], rates["passing"]["test_count"], rates["suspected"]) == (
        3,
        1,
        {"m1": 1},
    )
    (row,) = get("modules/words/students", mutant="m1")["items"]
    assert (row["id"], row["not_passed"]) == (stuck.id, {"test_count": "failed"})
    assert len(get("modules/words/students", progress="not started")["items"]) == 1
    assert [row["id"] for row in get("people", q=blocked.email.upper())["items"]] == [blocked.id]


def test_a_regrade_waits_behind_live_work_and_can_be_cancelled(toy):
    student, slow = toy.new_client(), BASE + b"import time\ntime.sleep(0.5)"
    ids = [send_base(student, slow, wait=0).json()["id"] for _ in range(8)]
    for submission_id in ids:
        student.get(f"/api/v1/submissions/{submission_id}?wait=100")
    started = toy.instructor.post("/api/v1/modules/base/regrades", params={"email": student.email})
    path = f"/api/v1/regrades/{started.json()['id']}"
    eventually(lambda: toy.instructor.get(path).json()["done"])
    assert send_base(student).json()["status"] == "PASS"
    toy.instructor.delete(path)
    regrade = toy.instructor.get(path).json()
    assert regrade["cancelled"] and 0 < regrade["done"] < regrade["total"] == 8
    send_base(student, slow)
    earlier = [student.get(f"/api/v1/submissions/{key}").json()["earlier_results"] for key in ids]
    assert list(map(len, earlier)) == [1] * regrade["done"] + [0] * (8 - regrade["done"])


def test_the_dashboard_audits_a_catalog(toy):
    toy.instructor.post("/api/v1/modules/words/audit")
    eventually(lambda: toy.instructor.get("/api/v1/modules/words/audit").json()["done"], 120)
    audit = toy.instructor.get("/api/v1/modules/words/audit").json()
    assert audit["kill_matrix"] == {"m1": ["test_count"], "m2": ["test_refusal"]}
    assert (
        "Which tests kill which mutants"
        in toy.instructor.get("/dashboard/modules/words/catalog").text
    )
