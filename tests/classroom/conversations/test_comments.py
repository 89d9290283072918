import re

import pytest

from grader.classroom.conversations.anonymity import Mask, neutral_name
from grader.classroom.conversations.markdown import to_html
from grader.classroom.storage.tables import Comment, User, now
from tests.support.canned import CannedGrader, canned
from tests.support.notebooks import notebook, text
from tests.support.server import assert_problem
from tests.support.talking import BROKEN, Talk, news


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**a** `b`\nc", "<strong>a</strong> <code>b</code><br />\nc"),
        ("<img src=x>", "&lt;img src=x&gt;"),
        ("[a](javascript:alert(1))", "[a](javascript:alert(1))"),
        ("[a](/sign-out)", "[a](/sign-out)"),
        ("![a](https://b.test)", '!<a href="https://b.test" rel="nofollow noreferrer">a</a>'),
        ("# why", "# why"),
    ],
)
def test_markdown_can_neither_run_nor_fetch(typed, shown):
    assert to_html(typed) == f"<p>{shown}</p>\n"


def test_a_comment_from_before_markdown_reads_as_it_did(talk):
    with talk.site.classroom.sessions.begin() as db:
        words = {"text": "__init__ <b>\n*a*", "sent_at": now()}
        db.add(Comment(submission_id=talk.id, author_id=talk.staff.id, **words))
    assert '<p class="said">__init__ &lt;b&gt;\n*a*</p>' in talk.student.get(talk.page).text


def test_nothing_of_a_held_comment_reaches_a_student(talk):
    paths = (talk.page, talk.api, f"{talk.api}/request", "/news", "/api/v1/news", "/")

    def all_they_see():
        return [talk.student.get(path).text for path in paths]

    before = all_they_see()
    held = talk.comment("A draft.", file="base.py", line=1)
    talk.staff.put(f"{talk.api}/comments/{held}", json={"text": "Secret."})
    assert all_they_see() == before
    assert "held until marks are published" in talk.staff.get(talk.page).text
    assert_problem(talk.reply(talk.student, held), 404, "no such comment")
    assert_problem(talk.reply(talk.staff, held), 409, "held")
    talk.student.post(f"{talk.api}/read")

    talk.set_published(0)
    assert news(talk.student) == ["comment"]
    (shown,) = talk.seen_by(talk.student)
    assert (shown["text"], shown["edited_at"], shown["is_new"]) == ("Secret.", None, True)

    talk.set_published(None)
    assert all_they_see() == before
    talk.staff.post(f"{talk.api}/comments/{held}/send")
    talk.comment("Now.", file="base.py", line=2, send_now=True)
    talk.comment("Later.", send_now=False)
    assert [each["text"] for each in talk.seen_by(talk.student)] == ["Secret.", "Now."]


def test_each_comment_is_shown_at_its_place_or_is_refused(site, monkeypatch):
    monkeypatch.setattr(CannedGrader, "grade", lambda *_: canned("base"))
    cells = notebook(text("Notes"), "a = 1\nb = 2", "c = 3\n" * 5000)
    files = {"base.py": BROKEN + "x = 1\r\n" * 1200, "a/n.ipynb": cells, "b/n.ipynb": b"{}"}
    script, book = Talk(site, files), Talk(site, {"base.ipynb": notebook(BROKEN), "d.csv": "1"})
    for talk, place, words in [
        (script, {"file": "base.py", "line": 1202}, "no line 1202: it has 1,?201 lines"),
        (script, {"file": "base.py", "cell": 1}, "not a notebook"),
        (script, {"file": "other.py"}, "no file 'other.py'"),
        (script, {"file": "n.ipynb"}, "2 for a/n.ipynb, 3 for b/n.ipynb"),
        (script, {"file_number": 4}, "no file 4"),
        (script, {"line": 1}, "which file"),
        (script, {"file_number": 2, "line": 1}, "which cell"),
        (script, {"file_number": 2, "cell": 4}, "File 2 has no cell 4"),
        (script, {"file": "a/n.ipynb", "cell": 2, "line": 3}, "Cell 2 of a/n.ipynb has no line 3"),
        (book, {"file": "d.csv", "line": 1}, "neither Python nor a notebook"),
    ]:
        response = talk.try_comment(**place)
        assert response.status_code == 422 and re.search(words, response.json()["detail"])

    script.comment("On two.", file="base.py", line=2)
    script.comment("Far down.", file="base.py", line=1001)
    script.comment("Elsewhere.", file="a/n.ipynb", cell=2)
    page = script.staff.get(script.page).text
    assert re.search(r'data-line="2".*On two\..*data-line="3"', page, re.DOTALL)
    assert 'data-line="1001"' not in page and "Far down." in page and "Elsewhere." in page
    assert "base.py, line 1001, which is not shown here" in page

    book = Talk(site, {"base.ipynb": notebook(text("Notes"), BROKEN + "b", "c = 3\n" * 5000)})
    book.comment("Prose.", file="base.ipynb", cell=1)
    book.comment("In two.", file="base.ipynb", cell=2, line=1)
    book.comment("In the gap.", file="base.ipynb", cell=3, line=2500)
    page = book.staff.get(book.page).text
    assert re.search(r'Notes.*Prose\..*Cell 2.*In two\..*?data-line="2".*Cell 3', page, re.DOTALL)
    assert "cell 3, line 2500, which is not shown here" in page and "In the gap." in page


def test_only_its_author_changes_a_comment_and_only_through_its_submission(talk, site):
    key, other = talk.comment(), Talk(site)
    path = f"{talk.api}/comments/{key}"
    for client in (talk.student, site.new_client("ta")):
        assert_problem(client.put(path, json={"text": "Mine."}), 403, "Only its author")
        assert_problem(client.delete(path), 403, "Only its author")
    assert_problem(other.reply(other.student, key), 404, "no such comment")

    talk.student.get(talk.page)
    talk.staff.put(path, json={"text": "a\r\n" * 2000})
    (shown,) = talk.seen_by(talk.student)
    assert shown["edited_at"] and shown["is_new"] and len(shown["text"]) == 3999
    assert talk.staff.put(path, json={"text": " "}).status_code == 422
    assert talk.staff.delete(path).status_code == 204
    assert talk.seen_by(talk.student) == news(talk.student) == []


def test_a_form_returns_only_to_a_page_of_this_site(talk):
    def send(**more):
        return talk.staff.post(f"/dashboard{talk.page}/comments", data={"text": "A", **more})

    assert re.fullmatch(r"/a\?b=c#comment-\d+", send(back="/a?b=c").headers["location"])
    for back in ("//other.test", "/\\other.test", "https://other.test", "/\t/other.test"):
        assert send(back=back).headers["location"].startswith(f"{talk.page}#")
    assert "still has your ticks" in send(back="/a", aside="true").text


def test_a_mask_hides_names_and_leaves_code():
    mask = Mask([User(name="Max O'Neil", email="mo@a.edu", student_id="1234567", login="")])
    assert mask.text("MAX O'NEIL, Mo@a.edu 1234567: max(Max_hw, Maximum)") == (
        "[student], [student] [student]: max([student]_hw, Maximum)"
    )
    assert mask.html('<a href="mailto:mo@a.edu">O&#39;Neil</a>') == (
        '<a href="mailto:[student]">[student]</a>'
    )
    assert [neutral_name(2, name) for name in ("max/o.PDF", "max.oneil")] == [
        "file-2.pdf",
        "file-2",
    ]
