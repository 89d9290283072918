from contextlib import ExitStack, closing
from functools import cache

import pytest
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from grader.classroom.accounts import passwords
from grader.web.pages import reset
from tests.support.canned_site import CannedSite
from tests.support.mail import Inbox, Post


@pytest.fixture(scope="package")
def mailing_on(new_database):
    with ExitStack() as stack:
        inbox = stack.enter_context(closing(Inbox()))

        @cache
        def on(store):
            site = CannedSite(new_database(store), **inbox.settings())
            return stack.enter_context(closing(site)), inbox

        yield on


@pytest.fixture
def store():
    """A test may ask for PostgreSQL as a parameter."""
    return "sqlite"


@pytest.fixture
def post(mailing_on, store, monkeypatch):
    site, inbox = mailing_on(store)
    monkeypatch.setattr(reset, "ANSWER_SECONDS", 0)
    monkeypatch.setattr(passwords, "_ARGON2", PasswordHash([Argon2Hasher(1, 8, 1)]))
    yield Post(site, inbox)
    inbox.take(), inbox.answers.clear()
    with site.engine.begin() as connection:
        for table in ("deliveries", "handshakes"):
            connection.exec_driver_sql(f"DELETE FROM {table}")


@pytest.fixture
def configure(post, monkeypatch):
    def change(**settings):
        for name, value in settings.items():
            monkeypatch.setattr(post.site.service.settings, name, value)

    return change
