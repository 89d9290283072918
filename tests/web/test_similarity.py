"""A comparison by a real worker, in a real browser, by keyboard, on a phone."""

from playwright.sync_api import expect

from tests.support.alike import DISGUISED, SCANNER, student_with
from tests.support.browsing import Visitor
from tests.support.paths import TOY
from tests.support.server import Server


def test_an_instructor_compares_a_class_and_saves_a_pair(started, browser, tmp_path):
    server = started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_WORKERS=1))
    student_with(server, "Ada Byron", SCANNER.replace("return words", "return words[1:]"))
    student_with(server, "Bo Chen", DISGUISED.replace("return found", "return found[1:]"))
    teacher = Visitor(browser, [], set())
    teacher.page.goto(server.link)
    teacher.follow("Dashboard", "base", "Similarity")
    teacher.choose("from the web.py", SCANNER.encode())
    teacher.send("Add")
    teacher.send("Compare the submissions")
    teacher.sees("2 submissions of 2 students", "1 known solution", "same rare wrong behaviour")
    teacher.follow("Pair 1")
    teacher.sees("Ada Byron", "Bo Chen", "Both fail test_split", "['b']")
    colour = teacher.page.locator(".matched").first.evaluate("e => getComputedStyle(e).background")

    saved = tmp_path / "pair.html"
    saved.write_bytes(teacher.download("Download for a committee").read_bytes())
    asked = []
    teacher.page.on("request", lambda request: asked.append(request.url))
    teacher.page.goto(saved.as_uri())
    teacher.sees("Ada Byron", "Bo Chen", "does not show that anyone copied")
    expect(teacher.page.locator(".matched").first).to_have_css("background", colour)
    assert "rgba(0, 0, 0, 0)" not in colour
    assert (asked, teacher.page.complaints) == ([saved.as_uri()], [])
