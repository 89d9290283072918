from grader.course.files import read_course
from tests.support.paths import TOY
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
        "is_draft": False,
        "is_released": True,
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


def test_a_test_that_the_catalog_skips_is_neither_listed_nor_shown_as_passed(empty_site):
    site, student = empty_site, empty_site.new_client()
    send_words(student)
    pages = ["/api/v1/modules/words/rates", "/api/v1/modules/words", "/dashboard/modules/words"]
    assert all("test_echo" in site.instructor.get(page).text for page in pages)

    skip = {"reference/words/collected.toml": b'skipped = ["test_echo"]'}
    site.classroom.courses.offer(read_course(TOY) | skip, TOY)
    ((latest,),) = site.query("SELECT max(id) FROM courses")
    site.classroom.courses.review(latest, lambda course: "")
    for page in pages:
        text = site.instructor.get(page).text
        assert "test_count" in text and "test_echo" not in text
    assert student.get("/api/v1/modules/words").json()["hidden_tests"] == 0
