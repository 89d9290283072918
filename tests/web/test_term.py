"""A term from its creation to next year's copy: in a real browser, by keyboard, on a phone."""

import csv
import io
import re
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browsing import Visitor
from tests.support.paths import TOY
from tests.support.server import Server
from tests.support.toy import BASE, WRONG
from tests.support.uploads import TOY_FILES, zipped
from tests.web.test_access import routes

NO_PAGE = re.compile(r"/api/.*|/enter/.*|.*(\.csv|\.zip|\.toml|/stub|/(files|contents|figures)/.*)")
# These need another system or a comparison, and each has a browser test of its own.
ELSEWHERE = re.compile(r"/lti/.*|/sign-on.*|/reset|.*/(learning-system|mail|similarity.*)")
PAGES = {
    route
    for method, route in routes()
    if method == "GET" and not (NO_PAGE.fullmatch(route) or ELSEWHERE.fullmatch(route))
}
PASSWORD = "a long enough one"
ROSTER = "Name,Email,Section\n" + "".join(
    f"{name},{name.split()[0].lower()}@example.edu,Lab A\n"
    for name in ("Ada Byron", "Bo Chen", "Cy Diaz")
)
CANVAS = """Student,ID,SIS Login ID,Section,HW1 (55012)
    Points Possible,,,,40
"Byron, Ada",1,ada@example.edu,Lab A,
"Chen, Bo",2,bo@example.edu,Lab A,
"Diaz, Cy",3,cy@example.edu,Lab A,
"""
DUE = datetime.now(ZoneInfo("Asia/Tokyo")).replace(hour=12, minute=0) + timedelta(days=7)


def test_a_term_from_its_creation_to_next_years_copy(started, browser, tmp_path):
    server = started(Server(tmp_path, GRADER_COURSE=TOY))
    checked = set()
    teacher, ta, ada, bo, cy = people = [Visitor(browser, PAGES, checked) for _ in range(5)]
    teacher.page.goto(server.link)

    create_the_course(teacher)
    set_the_rules(teacher)
    invite(teacher, ta, ada, bo, cy)
    work_as_a_pair(ada, bo)
    work_late(teacher, cy)
    mark(teacher, ta, ada)
    ask_and_answer(ta, bo)
    update_and_regrade(teacher)
    export(teacher)
    end_the_term(teacher, ada)

    assert PAGES - checked == set()
    assert [each.page.complaints for each in people] == [[]] * len(people)


def to_module(staff, tab):
    staff.follow("Dashboard", "base", tab)


def create_the_course(teacher):
    teacher.follow("Courses")
    teacher.sees("Create a course")
    teacher.choose("course.zip", zipped())
    teacher.fill({"Short name": "cs1", "Term": "Autumn", "Time zone": "Asia/Tokyo"})
    teacher.send("Create the course")
    teacher.sees("is in use", "2 drafts")
    teacher.follow("General")
    teacher.fill({"Late days that each": "2"})
    teacher.send("Save the settings")
    teacher.sees("Saved")


def set_the_rules(teacher):
    to_module(teacher, "Policy")
    rules = {"Deadline: the last": f"{DUE:%Y-%m-%dT%H:%M}", "each late day": "10", "Points": "40"}
    teacher.fill(rules | {"may spend here": "1", "Largest team": "2"})
    teacher.send("Save the policy")
    teacher.sees("Saved")
    teacher.follow("Rubric")
    teacher.fill({"Text": "Style", "Percent": "-2"})
    teacher.send("Add item")
    teacher.sees("Style")
    teacher.follow("Settings", "Drafts")
    teacher.sees("draft")
    teacher.send("Publish base")


def invite(teacher, ta, *students):
    teacher.follow("People")
    teacher.choose("roster.csv", ROSTER.encode())
    teacher.send("Preview")
    teacher.sees("Cy Diaz")
    teacher.send("Import 3 students")
    teacher.sees("Ada Byron")
    links = teacher.download("Download invitation links", "button").read_text("utf-8-sig")
    links = [row["Link"] for row in csv.DictReader(links.splitlines())]
    teacher.fill({"Full name": "Tam Assistant"})
    teacher.page.get_by_label("Email", exact=True).fill("tam@example.edu")
    teacher.page.locator("#add").get_by_role("combobox").last.select_option("ta")
    teacher.send(re.compile("^Add$"))
    teacher.send(re.compile("Make .* link"))
    links.append(teacher.page.locator(".notice code").inner_text())
    for person, link in zip((*students, ta), links, strict=True):
        person.page.goto(link)
        if person is ta:
            person.sees("Welcome, Tam Assistant")
        person.fill({"Choose a password": PASSWORD})
        person.send("Save and sign in")
    expect(students[0].page.locator("main")).not_to_contain_text("words")


def send(student, code):
    student.choose("base.py", code)
    student.send("Grade it")


def to_base(student):
    student.follow("Modules")
    with student.page.expect_navigation():
        student.key(student.page.locator(".map a").first, "Enter")


def work_as_a_pair(ada, bo):
    to_base(ada)
    ada.fill({"A classmate's email": "bo@example.edu"})
    ada.send("Invite")
    bo.follow("Modules", "You are invited")
    bo.sees("invites you")
    bo.send("Accept")
    send(bo, WRONG)
    expect(bo.page.locator("h1")).to_contain_text("FAIL base")
    to_base(ada)
    send(ada, BASE)
    ada.sees("score 100%, worth 100%")
    ada.follow("Changes since the attempt before")
    ada.sees("return []")


def work_late(teacher, cy):
    """The deadline is moved into the past, and the pair gets the old one as an extension."""
    to_module(teacher, "Extensions")
    teacher.fill(
        {"Addresses": "ada@example.edu", "Extend to": f"{DUE + timedelta(1):%Y-%m-%dT%H:%M}"}
    )
    teacher.send("Extend")
    teacher.sees("Ada Byron")
    teacher.follow("Teams")
    teacher.sees("Bo Chen")
    teacher.follow("Policy")
    past = datetime.now(DUE.tzinfo) - timedelta(hours=5)
    teacher.fill({"Deadline: the last": f"{past:%Y-%m-%dT%H:%M}"})
    teacher.send("Save the policy")
    to_base(cy)
    expect(cy.page.locator(".cost")).to_contain_text("10%")
    send(cy, BASE)
    cy.sees("score 100%, worth 90%")
    to_base(cy)
    cy.fill({"Late days on this module": "1"})
    cy.send("Set late days")
    cy.sees("40 of 40")


def mark(teacher, ta, ada):
    to_module(teacher, "Marking")
    teacher.open("Share out evenly")
    teacher.tick("Tam Assistant")
    teacher.send("Share evenly")
    to_module(ta, "Marking")
    ta.sees("0 of 2 marked")
    ta.send("Next unmarked")
    for _ in range(2):
        expect(ta.page.locator("body.has-keys")).to_be_visible()
        if "Ada Byron" in ta.page.locator("h1").inner_text():
            ta.page.keyboard.press("1")
            ta.key(ta.page.locator(".listing").first, "ArrowDown")
            ta.page.keyboard.press("Enter")
            ta.page.keyboard.type("Name this **better**.")
            ta.press("Add this comment")
            expect(ta.page.locator("strong", has_text="better")).to_be_visible()
            ta.sees("Style")
            ta.page.evaluate("document.activeElement.blur()")
        with ta.page.expect_navigation():
            ta.page.keyboard.press("n")
    expect(ta.page.locator("main")).to_contain_text("2 of 2 marked")
    to_base(ada)
    expect(ada.page.locator("main")).not_to_contain_text("Style")
    teacher.page.reload()
    teacher.send("Publish marks")
    ada.page.reload()
    ada.sees("Style", "39.2 of 40")


def ask_and_answer(ta, bo):
    bo.follow("Modules", "News")
    bo.sees("base")
    with bo.page.expect_navigation():
        bo.key(bo.page.locator("main a").first, "Enter")
    bo.open("Ask for a regrade")
    bo.fill({"What should staff look at": "The name is the brief's."})
    bo.press("Send request")
    bo.sees("Name this better.", "The name is the brief's.", "worth 98%")
    ta.follow("Requests")
    ta.sees("open")
    ta.follow("on base")
    ta.fill({"Your answer": "So it is."})
    ta.press("Send answer")
    ta.sees("So it is.", "answered")
    bo.follow("Submissions")
    bo.sees("98%")
    expect(bo.page.get_by_role("link", name="News")).to_contain_text("1")


def update_and_regrade(teacher):
    catalog = "reference/base/test_base.py"
    more = b'\n\ndef test_tabs():\n    assert split("a\\tb") == ["a", "b"]\n'
    teacher.follow("Settings", "Files")
    teacher.choose("course.zip", zipped(TOY_FILES | {catalog: TOY_FILES[catalog] + more}))
    teacher.send("Upload")
    teacher.sees("would change", "test_tabs")
    expect(teacher.page.locator("main[data-live]")).to_have_count(0)
    teacher.send("Publish the update")
    teacher.follow("regrade base")
    teacher.sees("since the work of 3 students was graded")
    teacher.send("Regrade everyone")
    teacher.sees("Regrade of base: finished")
    for tab in ("Results", "Mistakes", "Holes"):
        to_module(teacher, tab)
        teacher.sees()
        expect(teacher.page.locator("main")).not_to_contain_text("have changed since")
    teacher.follow("Dashboard")
    teacher.sees("3 students")
    teacher.follow("What staff have done")
    teacher.sees("tam@example.edu")
    teacher.follow("People", "Bo Chen")
    teacher.open("Extend, override or regrade")
    teacher.fill({"Adjust by percent": "-8", "Reason": "Missed the review"})
    teacher.send(re.compile("^Save$"))
    teacher.sees("Style", "Missed the review", "36 of 40")


def export(teacher):
    teacher.follow(re.compile("^Gradebook$"))
    teacher.sees("98%", "90%", "100%")
    with zipfile.ZipFile(teacher.download("base.zip")) as counted:
        assert [counted.read(n) for n in counted.namelist() if n.endswith(".py")] == [BASE, BASE]
    teacher.choose("canvas.csv", CANVAS.encode())
    teacher.send("Choose columns")
    teacher.page.get_by_label("base").first.select_option("base=55012")
    teacher.sees("HW1")
    filled = teacher.download("Download for Canvas", "button").read_text("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(filled)))[1:]
    assert [row["HW1 (55012)"] for row in rows] == ["98.00%", "90.00%", "100.00%"]


def end_the_term(teacher, ada):
    teacher.follow("Settings", "Export, archive, delete")
    assert zipfile.is_zipfile(teacher.download("Export the course"))
    teacher.send("Archive the course")
    teacher.follow("Settings", "Export, archive, delete")
    teacher.sees("This course is archived")
    to_base(ada)
    expect(ada.page.get_by_role("button", name="Grade it")).to_have_count(0)
    ada.follow("Modules")
    ada.sees("98%")
    ada.follow("Account")
    ada.sees("Change your password")
    ada.send("Sign out")
    ada.sees("Sign in")

    to_module(teacher, "Policy")
    due = teacher.page.get_by_label("Deadline: the last").first.input_value()
    teacher.follow("Settings", "Copy to next term")
    teacher.fill({"Short name": "cs1-next", "Or a number of days": "364"})
    teacher.sees("Copy to next term")
    teacher.send("Copy the course")
    assert "/courses/cs1-next/" in teacher.page.url
    to_module(teacher, "Policy")
    shifted = f"{datetime.fromisoformat(due) + timedelta(days=364):%Y-%m-%dT%H:%M}"
    expect(teacher.page.get_by_label("Deadline: the last").first).to_have_value(shifted)
    teacher.follow("Rubric")
    expect(teacher.page.locator("main")).to_contain_text("Style")
    teacher.follow("Dashboard")
    expect(teacher.page.locator("main")).to_contain_text("0 students")
