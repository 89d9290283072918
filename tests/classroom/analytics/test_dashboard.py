from tests.support.toy import BASE, TESTS, WORDS, send_words


def test_the_dashboard_counts_each_students_latest_work(site):
    stuck, blocked, mended, _ = (site.new_client(section="counted") for _ in range(4))
    for _ in range(5):
        send_words(stuck, WORDS.mutants[0].source)
    send_words(blocked, ref_deps=False)
    send_words(mended, WORDS.mutants[0].source)
    send_words(mended, **{"base.py": BASE, "test_words.py": TESTS})

    def get(path, **query):
        return site.instructor.get(f"/api/v1/{path}", params={"section": "counted", **query}).json()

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
