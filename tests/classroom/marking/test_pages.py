import re

from tests.classroom.marking.conftest import MODULE, mark, marks, send
from tests.support.canned import MARKUP, SHORT_BASE
from tests.support.server import assert_problem, submit
from tests.support.toy import adjust, set_policy

PAGES = "/dashboard/modules/base"


def page_of(key):
    return f"/dashboard/submissions/{key}/marks"


def form_on(page):
    """What the marking page would send."""
    ticked = re.findall(r'name="items" value="([^"]*)"[^>]*\bchecked', page.text)
    return {"items": ticked, "version": re.search(r'name="version" value="(\d+)"', page.text)[1]}


def test_the_marking_page_loses_no_tick_and_overwrites_nothing_unseen(desk):
    first, second = desk.student().sent, desk.student().sent
    path = page_of(first)
    assert path in desk.ann.get(f"/submissions/{first}").text
    form = form_on(desk.ann.get(path)) | {"items": ["1"]}
    mark(desk.bob, first, ["no/docs"])

    slip = desk.ann.post(path, data=form | {"do": "add", "text": MARKUP, "percent": "two"})
    assert (slip.status_code, form_on(slip)) == (422, form)
    added = desk.ann.post(path, data=form | {"do": "add", "text": MARKUP, "percent": "-1"})
    form = form_on(added)
    assert (len(form["items"]), form["version"]) == (2, "0")

    refused = desk.ann.post(path, data=form | {"do": "next"})
    assert refused.status_code == 409 and "Bob gave &#34;No docstring" in refused.text
    assert form_on(refused)["items"] == form["items"]
    saved = desk.ann.post(path, data=form_on(refused) | {"do": "next"})
    assert saved.headers["location"].endswith(page_of(second))
    assert list(map(str, marks(desk.ann, first)["items"])) == form["items"]
    for page in (slip, added, desk.instructor.get(f"{PAGES}/rubric")):
        assert "&lt;script&gt;" in page.text and MARKUP not in page.text


def test_a_flagged_submission_shows_the_changes_and_the_old_ticks(desk):
    student = desk.student(SHORT_BASE)
    mark(desk.ann, student.sent, [1])
    path = page_of(send(student))
    page = desk.bob.get(path)
    assert "-def split(text): return text.split()" in page.text
    assert "Marking (1 flagged)" in desk.bob.get(PAGES).text
    queue = desk.instructor.get(f"{PAGES}/marks").text
    assert "0 unmarked and 1 flagged" in queue and "Publish marks anyway" in queue
    assert "Publish marks" not in desk.bob.get(f"{PAGES}/marks").text

    desk.bob.post(path, data=form_on(page))
    assert "flagged" not in desk.bob.get(PAGES).text and desk.grade(student) == 0.98


def test_two_editors_of_the_rubric_lose_nothing(desk):
    mark(desk.ann, desk.student().sent, [1])
    staff, was = desk.instructor, {"id": 1, "was_text": "Style", "was_percent": -2}
    desk.ann.post(f"{PAGES}/rubric", data={"text": "Neat", "percent": 1})
    staff.post(f"{PAGES}/rubric/change", data=was | {"text": "Style", "percent": -3})
    late = staff.post(f"{PAGES}/rubric/change", data=was | {"text": "Long lines", "percent": -2})
    assert late.status_code == 409 and "(-3%)" in late.text and "Long lines" in late.text
    assert "Remove it from 1 student" in staff.post(f"{PAGES}/rubric/remove", data={"id": 1}).text
    items = staff.get(f"{MODULE}/rubric").json()["items"]
    assert [item["percent"] for item in items] == [-3, -10, 1]


def test_anonymous_marking_tells_nothing_of_who_it_is(desk):
    set_policy(desk.site, "base", anonymous_marking=True)
    details = {"name": "Zelda Quist", "section": "Tuesday", "student_id": "S7654321"}
    student = desk.site.new_client(**details)
    files = {"quist_base.py": "# Zelda Quist, S7654321\ndef (\n"}
    older = submit(student, files, "base").json()["id"]
    mark(desk.ann, older, [1])
    newer = send(student)
    adjust(desk.site, student, "base", override_percent=90, reason="Zelda was ill")
    others = [desk.student(name=name).sent for name in "ABC"]

    paths = [f"{PAGES}/marks", f"{MODULE}/marks", f"{MODULE}/marks/queue"]
    for key in (older, newer):
        paths += [page_of(key), *(f"/api/v1/submissions/{key}/marks{s}" for s in ("", "/sheet"))]
    telling = re.compile(f"zelda|quist|tuesday|7654321|{student.email}|/people/", re.IGNORECASE)
    for path in paths:
        assert not telling.findall(desk.ann.get(path).raise_for_status().text), path
    assert desk.listed() == sorted([newer, *others])
    assert (desk.listed(q="Zelda"), desk.listed(q=newer[:8])) == ([], [newer])
    assert_problem(desk.ann.get(f"{MODULE}/marks/queue?section=Tuesday"), 422, "anonymous")
