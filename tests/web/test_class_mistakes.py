"""The demo's first-course module, from its groups to next term's course."""

from playwright.sync_api import expect

from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.demo import first_course
from grader.course.files import read_course
from grader.course.loading import course_from, load_course
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.commands import call_command
from tests.support.courses import COURSE
from tests.support.grading import grade
from tests.support.processes import eventually
from tests.support.server import Server, submit
from tests.support.toy import set_policy
from tests.web.test_pages import accept, click, new_page

REFERENCE = first_course.files()["reference/digits/python/digits.py"]
ONE_IS_PRIME = REFERENCE.replace(b"n >= 2", b"n >= 1")
TESTS = "from digits import is_prime\ndef test_one(): assert not is_prime(1)"


def write_first_course(folder):
    for path, content in first_course.files().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def test_the_demos_module_has_no_mutant_and_leaves_the_bundled_ones_alone():
    course = course_from(read_course(None) | first_course.files())
    modules = dict(course.modules)
    # So its groups are there at once, while those of QR need runs of their own.
    seeded = [catalog_of(course, modules[key]).may_use_the_seed for key in ("digits", "M03.3")]
    assert seeded == [False, True]
    assert modules.pop(first_course.MODULE).mutants == ()
    assert modules == COURSE.modules


def test_staff_name_a_group_and_its_members_see_the_hint(started, browser, pool, tmp_path):
    course = write_first_course(tmp_path / "course")
    server = started(Server(tmp_path, GRADER_COURSE=course))
    staff, students = server.instructor, [server.new_client() for _ in range(4)]
    set_policy(server, "digits", show_line=False)
    for student, number in zip(students, (2, 4), strict=False):
        submit(student, {"digits.py": first_course.attempts(number)[0]}, "digits")
    with_tests = submit(students[2], {"digits.py": REFERENCE, "test_digits.py": TESTS}, "digits")

    page = new_page(browser)
    page.goto(server.link)
    page.goto(f"{server.url}/dashboard/modules/digits/mistakes")
    group = page.get_by_role("region", name="Group 1")
    expect(group).to_contain_text("2 students")
    expect(group).to_contain_text("is_prime(1)")
    group.get_by_text("Name this mistake").click()
    group.get_by_label("Title").fill("1 counts as a prime")
    group.get_by_label("Hint").fill("A prime has exactly two divisors.")
    click(group, "Show it to the group")
    click(page, "Results", "link")
    expect(page.get_by_role("row", name="1 counts as a prime")).to_contain_text("2 students")

    set_policy(server, "digits")
    theirs = new_page(browser, viewport={"width": 375, "height": 700})
    accept(theirs, staff.post(f"/api/v1/people/{students[3].id}/link").json()["url"])
    theirs.goto(f"{server.url}/modules/digits")
    theirs.get_by_text("Or paste it").click()
    theirs.get_by_label("The code of digits.py").fill(ONE_IS_PRIME.decode())
    click(theirs, "Grade it")
    expect(theirs.get_by_role("heading", name="1 counts as a prime")).to_be_visible()
    expect(theirs.get_by_text("A prime has exactly two divisors.")).to_be_visible()
    expect(theirs.get_by_text("Look at line 8 of digits.py")).to_be_visible(timeout=90_000)
    assert theirs.evaluate("document.documentElement.scrollWidth") <= 375

    eventually(lambda: staff.get("/api/v1/modules/digits/mistakes").json()[0]["has_witness"])
    click(page, "Mistakes", "link")
    page.locator("summary", has_text="1 counts as a prime").click()
    click(page, "Score students' tests with it")
    assert page.complaints == theirs.complaints == []

    def tested():
        return students[2].get(f"/api/v1/submissions/{with_tests.json()['id']}").json()

    eventually(lambda: tested()["report"]["mutation"]["mutants"])
    assert [row["killed_by"] for row in tested()["report"]["mutation"]["mutants"]] == [["test_one"]]
    assert (tested()["status"], tested()["score"]) == ("PASS", 1)

    next_term = write_first_course(tmp_path / "next term")
    done = call_command("grader", "mistakes", "digits", next_term, GRADER_DATA_DIR=tmp_path)
    assert "Wrote" in done.stdout, done.stderr
    later = grade(
        Grader(load_course(next_term), pool, scorer), {"digits.py": ONE_IS_PRIME}, "digits"
    )
    assert later.findings[0].hint == "A prime has exactly two divisors."
