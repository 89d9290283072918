from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from grader.classroom.conversations import inbox, requests
from grader.classroom.storage.tables import Marking, User
from tests.support.server import assert_problem
from tests.support.talking import BROKEN, Talk, news
from tests.support.toy import adjust, ago, set_policy


def days_left(talk):
    left = datetime.fromisoformat(talk.request()["closes_at"]) - datetime.now(UTC)
    return round(left / timedelta(1))


def listed(staff, **only):
    found = staff.get("/api/v1/requests", params=only).json()["items"]
    return [row["submission_id"] for row in found]


def test_a_conversation_is_open_until_each_thread_is_answered(talk):
    remark = talk.comment()
    asked = talk.ask().json()["id"]
    assert_problem(talk.ask(), 409, "waiting already")
    talk.reply(talk.student, remark)
    talk.comment("About something else.")
    talk.reply(talk.staff, asked)
    assert (talk.request()["state"], talk.request()["asks_regrade"]) == ("open", False)
    answer = talk.reply(talk.staff, remark).json()["id"]
    assert talk.request()["state"] == "answered"
    assert news(talk.student) == ["answer", "answer", "comment", "comment"]

    talk.staff.delete(f"{talk.api}/comments/{answer}")
    assert talk.request()["state"] == "open"
    assert talk.staff.post(f"{talk.api}/request/close").status_code == 204
    assert "closed without an answer" in talk.student.get(talk.page).text
    talk.ask()
    talk.comment("No.", answers=True)
    assert talk.request()["state"] == "answered"


def test_what_staff_have_not_seen_goes_on_waiting(talk):
    seen = talk.ask().json()["id"]
    more = talk.reply(talk.student, seen, "Also this.").json()["id"]
    closing = talk.staff.post(f"{talk.api}/request/close", json={"seen": seen})
    assert_problem(closing, 409, "written again")
    talk.reply(talk.staff, seen, seen=seen)
    assert [each["id"] for each in talk.seen_by(talk.staff) if each["waits"]] == [more]


def test_teammates_who_ask_at_once_make_one_request(talk):
    team = [talk.student, talk.add_teammate(), talk.add_teammate()]
    with ThreadPoolExecutor() as threads:
        codes = threads.map(lambda each: talk.ask(by=each).status_code, team)
    assert sorted(codes) == [201, 409, 409]
    assert sorted(map(news, team)) == [[], ["comment"], ["comment"]]


def test_the_window_runs_from_the_last_thing_that_the_student_learnt(site):
    talk = Talk(site, {"words.py": BROKEN}, "words")
    old = talk.comment()
    assert days_left(talk) == 7 and "Ask for a regrade" in talk.student.get(talk.page).text
    talk.age(30)
    assert_problem(talk.ask(), 409, "Regrade requests closed on")
    assert_problem(talk.reply(talk.student, old), 409, "Replies to this comment closed on")
    page = talk.student.get(talk.page).text
    assert "Regrade requests closed on" in page and "<textarea" not in page

    assert talk.reply(talk.student, talk.comment("Fresh.")).status_code == 201
    assert talk.ask().status_code == talk.reply(talk.student, old).status_code == 409

    dates = {"due_at": ago(days=20), "max_late_days": 5}
    set_policy(site, "words", **dates)
    assert days_left(talk) == -13
    adjust(site, talk.student, "words", extension_days=2)
    assert days_left(talk) == -11
    hidden = ["test_refusal"]
    set_policy(site, "words", **dates, hidden_tests=hidden, reveal="after the deadline")
    assert days_left(talk) == -6
    talk.set_published(1)
    assert days_left(talk) == 6 and talk.ask().status_code == 201

    set_policy(site, "words", request_days=0)
    assert_problem(talk.reply(talk.student, old), 409, "takes no regrade requests")
    assert "Send reply" not in talk.student.get(talk.page).text


def test_a_student_can_write_only_so_much(talk, monkeypatch):
    monkeypatch.setattr(requests, "MAX_COMMENTS_OF_A_STUDENT", 2)
    assert talk.ask("a" * 4001).status_code == 422
    asked = talk.ask().json()["id"]
    assert talk.reply(talk.student, asked).status_code == 201
    assert_problem(talk.reply(talk.student, asked), 409, "written 2 comments")
    assert "Send reply" not in talk.student.get(talk.page).text


def test_each_person_clears_their_own_news_by_reading(talk, site):
    mate = talk.add_teammate()
    talk.comment()
    talk.staff.put(f"{talk.api}/marks", json={"items": []})
    assert news(mate) == ["comment"]
    assert talk.staff.post("/api/v1/modules/base/marks/publish").status_code == 200

    talk.staff.get(talk.page)
    talk.student.get(talk.page, headers={"X-Background": "1"})
    talk.student.get(talk.api)
    for path in ("/news", "/modules/none"):
        assert '2<span class="unseen"> unread' in talk.student.get(path).text
    page = talk.student.get(talk.page).text
    assert ">new<" in page and " unread" not in page
    assert ">new<" not in talk.student.get(talk.page).text
    assert (news(talk.student), news(mate)) == ([], ["marks", "comment"])
    mate.post(f"{talk.api}/read")
    assert news(mate) == []


def test_someone_who_left_the_staff_has_no_news_of_classmates(talk, site):
    ta = site.new_client("ta")
    talk.ask()
    with site.classroom.sessions.begin() as db:
        db.execute(update(User).filter_by(id=ta.id).values(role="STUDENT"))
    assert news(ta) == []


def test_the_inbox_is_in_order_and_can_be_narrowed(empty_site, monkeypatch):
    site, ta = empty_site, empty_site.new_client("ta")
    talks = [Talk(site, name=name, section=name[0]) for name in ("Ann", "Bo Émile", "Abe")]
    ann, bo, abe = (talk.id for talk in talks)
    asked = [talk.ask(f"About {n}%").json()["id"] for n, talk in enumerate(talks)]
    talks[0].reply(ta, asked[0])
    with site.classroom.sessions.begin() as db:
        db.add(Marking(submission_id=abe, module="base", items=[], marker_id=ta.id))
    assert listed(ta) == [bo, abe, ann]
    assert listed(ta, section="A") == listed(ta, mine=True) == [abe, ann]
    assert listed(ta, state="answered") == listed(ta, q="ann about") == listed(ta, q="0%") == [ann]
    assert listed(ta, q="émile") == [bo]
    assert listed(ta, module="words") == listed(site.add_course("other").instructor) == []
    assert '2<span class="unseen"> open' in ta.get("/dashboard/requests").text

    ta.get(f"/dashboard/requests/{bo}")
    assert [ta.get("/api/v1/requests").json()["items"][n]["is_new"] for n in (0, 1)] == [
        False,
        True,
    ]
    monkeypatch.setattr(inbox, "PAGE_SIZE", 1)
    assert [listed(ta, page=page) for page in (1, 2, 3, 4)] == [[bo], [abe], [ann], []]


def test_the_inbox_keeps_marking_anonymous(site):
    set_policy(site, "base", anonymous_marking=True)
    files = {
        "base.py": f"# Ada Lovelace\n{BROKEN}",
        "lovelace/notes.py": "",
        "lovelace.pdf": "%PDF-",
    }
    talk = Talk(site, files, name="Ada Lovelace", section="L")
    talk.ask("Please. Ada Lovelace")
    adjust(site, talk.student, "base", override_percent=50, reason="Lovelace was ill")
    talk.comment(file_number=2)
    for path in ("/dashboard/requests", "/api/v1/requests", f"/dashboard/requests/{talk.id}"):
        page = talk.staff.get(path).text
        assert "Please. [student]" in page
        assert "lovelace" not in page.lower() and talk.student.email not in page
    assert talk.student.email not in talk.staff.get("/api/v1/log").json()[0]["action"]
    assert talk.id not in listed(talk.staff, q="Lovelace")
    assert talk.id in listed(talk.staff, section="another")
    assert listed(talk.staff, q=talk.id[:6]) == [talk.id]
    started = talk.staff.post(f"/dashboard/requests/{talk.id}/regrade")
    assert started.headers["location"] == f"/dashboard/requests/{talk.id}?done=regrading"
