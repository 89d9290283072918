import html
import re

from grader.classroom.submissions import listing
from tests.support.teams import make_team
from tests.support.toy import WRONG, adjust, send_base, send_words, set_policy


def test_submissions_are_found_by_any_owner(site, monkeypatch):
    ann = site.new_client(name="Émile Searchable", section="search-1")
    bo = site.new_client(name="Bo Searchable", section="search-2")
    set_policy(site, "words", team_size=2)
    make_team(site, "words", ann, bo)
    shared, passed, failed = (
        each.json()["id"] for each in (send_words(bo), send_base(bo), send_base(bo, WRONG))
    )

    def found(client=site.instructor, **only):
        blank = dict.fromkeys(("q", "module", "status", "state", "section"), "")
        answer = client.get("/api/v1/submissions", params=blank | only)
        return [each["id"] for each in answer.json()["items"]]

    for few in (50, 0):
        monkeypatch.setattr(listing, "_FEW_PEOPLE", few)
        assert found(q="searchable") == [failed, passed, shared]
        assert found(q="searchable émile") == found(section="search-1") == [shared]
        assert found(q="searchable", module="base", status="FAIL", state="done") == [failed]
        assert found(q="search%") == []
    assert found(email=ann.email) == found(ann) == [shared]
    assert found(email=ann.email[1:]) == found(ann, section="search-2") == []

    page = site.instructor.get("/submissions?q=searchable&status=&module=base&limit=1").text
    following = html.unescape(re.search(r'href="(\?[^"]+)">Next page', page)[1])
    assert failed in page and passed not in page
    assert passed in site.instructor.get(f"/submissions{following}").text


def test_people_are_found_by_whether_they_can_sign_in(site):
    ann, bo = (site.new_client(name="Signing Filter") for _ in range(2))
    link = site.instructor.post(f"/api/v1/people/{ann.id}/link").json()["url"]
    site.client().post(link, data={"password": "a long enough one"})
    for choice, expected in {"true": {ann.id}, "false": {bo.id}, "": {ann.id, bo.id}}.items():
        found = site.instructor.get(f"/api/v1/people?q=filter+signing&can_sign_in={choice}")
        assert {each["id"] for each in found.json()["items"]} == expected


def test_the_log_is_searched_by_words_and_by_who(site):
    ta, student = site.new_client("ta"), site.new_client()
    adjust(site, student, "base", extension_days=1)
    ta.put(f"/api/v1/people/{student.id}/modules/words", json={"extension_days": 1})

    def found(**only):
        return [line["email"] for line in ta.get("/api/v1/log", params=only).json()]

    assert found(q=student.email, who="") == [ta.email, site.instructor.email]
    assert found(q=f"BASE {student.email}") == [site.instructor.email]
    assert found(who=ta.email) == [ta.email]
    assert "Nothing matches" in ta.get(f"/dashboard/log?who={ta.email}&q=base").text
