"""Inviting by mail and resetting a password, in a real browser."""

from contextlib import closing

from grader.integrations import mail
from tests.support.browsing import Visitor
from tests.support.canned_site import CannedSite
from tests.support.listening import Listening
from tests.support.mail import Inbox


def test_a_student_is_invited_and_later_gets_a_new_password(browser, new_database):
    with (
        closing(Inbox()) as inbox,
        closing(CannedSite(new_database("sqlite"), **inbox.settings())) as site,
    ):
        site.service.settings.public_url = None
        with closing(Listening(site.service)) as listening:
            site.service.settings.public_url = url = str(listening.client.base_url).rstrip("/")
            walk(browser, site, inbox, url)


def walk(browser, site, inbox, url):
    deliver, ada = mail.courier(site.service).deliver, "ada@example.edu"
    staff, student = Visitor(browser, [], set()), Visitor(browser, [], set())
    site.instructor.post("/api/v1/people", json={"email": ada, "name": "Ada Lovelace"})
    staff.page.set_extra_http_headers({"Authorization": f"Bearer {site.instructor.token}"})
    staff.page.goto(f"{url}/dashboard/people")
    staff.send("Mail invitations")
    inbox.answers[ada] = "550 5.1.1 Mailbox unavailable"
    deliver()
    staff.follow("People")
    staff.sees("1 mail could not be sent", "invitation failed")
    staff.follow("See why")
    staff.sees("Invitation to Ada Lovelace", "550 5.1.1 Mailbox unavailable")
    inbox.answers.clear()
    staff.send("Try 1 mail again now")
    deliver()
    staff.follow("Ada Lovelace")
    staff.sees("Invitation by mail: ✓ sent")

    def choose(password):
        [arrived] = inbox.take()
        student.page.goto(arrived.link)
        student.fill({"Choose a password": password})
        student.send("Save and sign in")
        assert student.page.get_by_role("link", name="Modules").is_visible()

    choose("the first password")
    student.page.context.clear_cookies()
    student.page.goto(f"{url}/sign-in")
    student.follow("Get a link by mail")
    student.sees("Get a new password")
    student.fill({"Email": ada})
    student.send("Mail me a link")
    student.sees(f"If {ada} has an account here")
    deliver()
    choose("the second password")
    assert staff.page.complaints == student.page.complaints == []
