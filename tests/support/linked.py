"""A course of a site, linked to one of a learning system, and people who launch from that."""

import re
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import select

from grader.classroom.accounts import credentials
from grader.classroom.jobs.courier import Courier
from grader.classroom.storage.tables import Message, Purpose, User
from grader.integrations.lti import platforms
from grader.integrations.lti.scores import ScoreSender
from grader.integrations.lti.syncing import sync_what_is_due
from tests.support.lms import INSTRUCTOR

STATUS = "/api/v1/learning-system"


def register(site, lms, name="Loopback", domains=("example.edu",)):
    with site.sessions().begin() as db:
        platforms.add(db, lms.details | {"name": name, "domains": list(domains)})
    visitor = site.client()
    lms.add_tool(str(visitor.base_url).rstrip("/"), visitor.get("/lti/keys").json())


def begin(lms, browser, course, member, link="navigation"):
    """The form that the platform has the browser post."""
    sent = browser.get(lms.login_url(course, member, link))
    form = lms.authorize(dict(parse_qsl(urlsplit(sent.headers["location"]).query)))
    return form.pop("launch_url"), form


def post_form(browser, page, **fields):
    action, csrf = re.search(r'(?s)action="(.*?)".*?name="csrf" value="(.*?)"', page.text).groups()
    return browser.post(page.url.join(action), data={"csrf": csrf, **fields}, follow_redirects=True)


class Linked:
    def __init__(self, site, lms, root=None):
        """`root` is the site without a course's prefix."""
        self.site, self.lms, self.root, self.course = site, lms, root or site, lms.add_course()
        self.teacher = self.course.add("Grace Hopper", INSTRUCTOR, email=site.instructor.email)
        self.link()

    def link(self):
        visit = self.launch(self.teacher)
        post_form(visit.browser, visit.page, course=self.site.slug or "main").raise_for_status()

    def launch(self, member, link="navigation", browser=None):
        browser = browser or self.root.client()
        url, form = begin(self.lms, browser, self.course, member, link)
        page = browser.post(url, data=form, follow_redirects=True)
        return SimpleNamespace(browser=browser, page=page, path=page.url.path)

    def add_assignment(self, module="base"):
        column = {"resourceId": f"module:{module}", "label": module, "scoreMaximum": 100}
        return self.course.add_link({"custom": {"module": module}, "lineItem": column})

    def client_of(self, member):
        """For the API."""
        with self.site.sessions().begin() as db:
            user = db.scalars(
                select(User).filter_by(email=member["email"]).order_by(User.id)
            ).all()[-1]
            client = self.site.client(credentials.issue(db, user.account, Purpose.API))
        client.id, client.email = user.id, user.email
        return client

    def roles(self):
        with self.site.classroom.sessions() as db:
            return {user.name: user.role for user in db.scalars(select(User))}

    def status(self):
        return self.site.instructor.get(STATUS).json()

    def sync(self):
        self.site.instructor.post(f"{STATUS}/sync").raise_for_status()
        sync_what_is_due(self.site.service)
        return self.status()["links"][-1]

    def deliver(self):
        sender = ScoreSender()
        Courier(self.site.service, [Message.GRADE], sender).deliver()
        sender.close()
