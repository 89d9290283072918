"""A guesser is slowed down, and the owner is not."""

import secrets

import pytest
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from grader.classroom.accounts import guessing, passwords
from tests.classroom.accounts.test_accounts import PASSWORD, invitation, post_form
from tests.classroom.accounts.test_many_courses import _second_course, add, link, use


@pytest.fixture(autouse=True)
def _small_and_quick(monkeypatch):
    monkeypatch.setattr(passwords, "_ARGON2", PasswordHash([Argon2Hasher(1, 8, 1)]))
    for name, limit in {"TRIES_PER_SOURCE": 3, "TRIES_PER_KIND": 7, "BUSY_ADDRESS": 6}.items():
        monkeypatch.setattr(guessing, name, limit)


@pytest.fixture
def campus():
    return f"2001:db8:{secrets.token_hex(2)}:{secrets.token_hex(2)}::1"


def member(site):
    """Their address, and the browser in which they chose their password."""
    user = site.new_client()
    return user.email, use(site, invitation(site, user))


def tries(site, address, email, *typed, browser=None):
    visitor = browser or site.client()
    visitor._transport.client = (address, 1)
    return [
        visitor.post("/sign-in", data={"email": email, "password": p}).status_code for p in typed
    ]


def test_the_owner_gets_in_from_elsewhere_or_with_their_own_browser(site, campus):
    email, own = member(site)
    assert tries(site, campus, email, *"abc", PASSWORD) == [400, 400, 400, 429]
    assert tries(site, "192.0.2.1", email, PASSWORD) == [303]
    post_form(own, "/sign-out")
    assert tries(site, campus, email, "a typo", PASSWORD, browser=own) == [400, 303]
    # Neither gave the guesser new tries, and nor does another address of their own network.
    assert tries(site, f"{campus}2", email, PASSWORD) == [429]


def test_guessing_from_many_addresses_is_bounded_and_blocks_no_other_way_in(site):
    email, own = member(site)
    answers = [tries(site, f"198.51.100.{n}", email, "guess")[0] for n in range(9)]
    assert answers == [400] * 7 + [429] * 2
    assert tries(site, "198.51.100.1", email, PASSWORD, browser=own) == [303]
    other = _second_course(site)
    assert use(site, link(other, add(other, email))).answer.status_code == 303
    changed = post_form(own, "/account/password", current=PASSWORD, password=PASSWORD + "!")
    assert changed.status_code == 303


def test_a_busy_campus_is_slowed_down_and_not_shut_out(site, campus):
    for number in range(6):
        tries(site, campus, f"{number}@example.edu", "guess")
    assert tries(site, campus, member(site)[0], "a typo", PASSWORD) == [400, 303]
    assert tries(site, campus, member(site)[0], *"abc") == [400, 400, 429]


def test_a_mark_serves_its_own_account_and_password_and_is_limited_too(site, campus):
    (email, own), (classmate, shared) = member(site), member(site)
    tries(site, campus, email, *"abc")
    assert tries(site, campus, email, PASSWORD, browser=shared) == [429]
    forged = site.client()
    forged.cookies.set("grader_known", own.cookies["grader_known"][:-1] + "x")
    assert tries(site, campus, email, PASSWORD, browser=forged) == [429]

    assert tries(site, "192.0.2.2", email, PASSWORD, browser=shared) == [303]
    assert tries(site, campus, email, *"abcd", browser=shared) == [400, 400, 400, 429]
    assert tries(site, campus, email, PASSWORD, browser=own) == [303]
    tries(site, campus, classmate, *"abc")
    assert tries(site, campus, classmate, PASSWORD, browser=shared) == [303]

    post_form(own, "/account/password", current=PASSWORD, password=PASSWORD)
    tries(site, campus, email, *"abc")
    assert tries(site, campus, email, PASSWORD, browser=shared) == [429]
    assert tries(site, campus, email, PASSWORD, browser=own) == [303]


def test_new_links_and_sessions_give_no_new_tries(site):
    (email, own), other = member(site), _second_course(site)
    there = add(other, email)
    answers = [use(site, link(other, there), "guess").answer.status_code for _ in range(4)]
    assert answers == [400, 400, 400, 429]
    form = {"current": "guess", "password": PASSWORD}
    answers = [post_form(own, "/account/password", **form).status_code for _ in range(4)]
    assert answers == [403, 403, 403, 429]
