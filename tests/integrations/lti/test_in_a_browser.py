"""From registration to a grade in the platform's column, with third-party cookies blocked."""

from contextlib import closing
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browsing import Visitor
from tests.support.commands import call_command
from tests.support.lms import INSTRUCTOR, REGISTRATION_TOKEN, Lms
from tests.support.paths import TOY
from tests.support.processes import eventually, free_port
from tests.support.server import Server
from tests.support.toy import BASE

PAGES = {"/lti/setup/{secret}", "/dashboard/learning-system"}


def without_third_party_cookies(browser, checked):
    visitor = Visitor(browser, PAGES, checked)
    controls = {"enableThirdPartyCookieRestriction": True}
    controls |= {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
    visitor.page.context.new_cdp_session(visitor.page).send("Network.setCookieControls", controls)
    return visitor


def open_from_the_frame(visitor, lms, url):
    """The visitor goes on in the new tab. Returns the platform's page."""
    framing = visitor.page
    framing.goto(lms.framed(url))
    setting = "() => (document.cookie = 'a=1; SameSite=None; Secure', document.cookie)"
    assert framing.frame_locator("iframe").locator("main").evaluate(setting) == ""
    with framing.expect_popup() as opened:
        framing.frame_locator("iframe").get_by_role("link", name="Open the grader").click()
    assert framing.complaints == []
    visitor.page = opened.value
    return framing


def test_a_course_is_registered_linked_filled_and_graded(started, browser, tmp_path):
    site = f"http://127.0.0.1:{(port := free_port())}"
    settings = {"GRADER_PUBLIC_URL": site, "GRADER_FOLLOW_UPS": "false"}
    server = started(Server(tmp_path, port=port, GRADER_COURSE=TOY, **settings))
    checked = set()
    teacher, ada = (without_third_party_cookies(browser, checked) for _ in range(2))
    with closing(Lms()) as lms:
        course = lms.add_course()
        grace = course.add("Grace Hopper", INSTRUCTOR, email=server.instructor.email)
        student, *_ = [course.add(name) for name in ("Ada Byron", "Bo", "Cy", "Di", "Ed", "Flo")]

        invite = "grader", "lti", "invite", "Loopback", "--trust", "example.edu"
        url = call_command(*invite, **server.settings).stdout.strip()
        query = {"openid_configuration": f"{lms.url}/configuration"}
        teacher.page.goto(
            lms.framed(f"{url}?{urlencode(query)}&registration_token={REGISTRATION_TOKEN}")
        )
        teacher.page.frame_locator("iframe").get_by_role("button", name="Back to").click()
        expect(teacher.page).to_have_title("org.imsglobal.lti.close")

        framing = open_from_the_frame(teacher, lms, lms.login_url(course, grace, "choose"))
        teacher.sees("Numerical methods in Loopback is not linked")
        teacher.tick("(main)")
        teacher.send("Link the course")
        teacher.sees("Choose modules")
        teacher.tick("base")
        with teacher.page.expect_event("close"):
            teacher.page.get_by_role("button", name="Add to Loopback").click(no_wait_after=True)
        expect(framing.frame_locator("iframe").locator("body")).to_have_text("Added 1")
        (link,), teacher.page = course.links, framing

        open_from_the_frame(ada, lms, lms.login_url(course, student, link))
        ada.page.wait_for_url("**/modules/base")
        ada.choose("base.py", BASE)
        ada.send("Grade it")
        eventually(lambda: course.grades(link) == {student["user_id"]: 100})

        teacher.page.goto(lms.login_url(course, grace))
        teacher.page.wait_for_url("**/courses/main/")
        teacher.follow("Dashboard")
        teacher.sees("6 students", "1 sent")
        teacher.follow("the learning system")
        teacher.sees("7 of its people are enrolled")
        assert checked == PAGES and teacher.page.complaints == []
