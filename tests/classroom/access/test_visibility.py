from tests.support.toy import (
    TESTS,
    WORDS,
    WRONG,
    adjust,
    ago,
    gradebook_row,
    send_words,
    set_policy,
    standing,
)


def test_where_attempts_are_limited_free_results_show_no_verdicts(site):
    student = site.new_client()
    for module in ("base", "words"):
        set_policy(site, module, max_attempts=1)
    sent = send_words(student, ref_deps=False, **{"base.py": WRONG}).json()
    report = sent["report"]
    assert (report["status"], report["tests"], report["score"], sent["score"]) == (
        "BLOCKED",
        [],
        0,
        0,
    )
    assert "test_split" not in str(sent)
    assert site.instructor.get(f"/api/v1/submissions/{sent['id']}").json()["report"]["tests"]
    assert standing(student, "words")["attempts_left"] == 1


def test_hidden_tests_count_but_show_only_after_the_students_own_deadline(site):
    student = site.new_client()
    policy = {"hidden_tests": ["test_refusal"], "reveal": "after the deadline"}
    set_policy(site, "words", **policy)
    sent = send_words(student, WORDS.mutants[1].source, **{"test_words.py": TESTS}).json()
    report = sent["report"]
    assert (sent["status"], report["score"], report["hidden_tests"]) == ("PASS", 1, 1)
    assert (report["findings"], report["mutants"], standing(student, "words")["grade"]) == (
        [],
        [],
        1,
    )
    assert student.get("/api/v1/submissions?status=FAIL").json()["items"] == []
    assert gradebook_row(site, student)[1][-1] == "90.00"

    set_policy(site, "words", **policy, due_at=ago(hours=1))
    assert student.get(f"/api/v1/submissions/{sent['id']}").json()["status"] == "FAIL"
    adjust(site, student, "words", extension_days=1)
    assert student.get(f"/api/v1/submissions/{sent['id']}").json()["status"] == "PASS"


def test_a_module_does_not_exist_before_its_release(site):
    student = site.new_client()
    set_policy(site, "words", release_at=ago(days=-1))
    assert [module["id"] for module in student.get("/api/v1/modules").json()] == ["base"]
    assert send_words(student).status_code == student.get("/modules/words/stub").status_code == 404
    assert send_words(site.new_client("ta")).status_code == 201


def test_a_restricted_dependency_does_not_say_where_it_fails(site):
    student = site.new_client()
    sent = send_words(student, ref_deps=False, **{"base.py": "\ndef ("})

    def place():
        report = student.get(sent.headers["location"]).json()["report"]
        return report["file"], report["line"]

    assert place() == ("base.py", 2)
    set_policy(site, "base", max_attempts=1)
    assert place() == (None, None)
