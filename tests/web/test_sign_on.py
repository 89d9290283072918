"""Signing on, with each way in which a provider or a browser can be wrong."""

import re
import secrets
import socket
import threading
from contextlib import closing
from urllib.parse import urlsplit

import jwt
import pytest
from fastapi.testclient import TestClient

from grader.classroom.accounts import credentials, users
from grader.classroom.storage.tables import Purpose
from grader.classroom.storage.turns import MAX_TURNS
from grader.integrations import oidc
from grader.web.app import create_app
from tests.classroom.accounts.test_accounts import PASSWORD, invitation, post_form, signed_in
from tests.support.browsing import Visitor
from tests.support.canned_site import CannedSite
from tests.support.commands import call_command
from tests.support.forms import forms_in, send_form, words_of
from tests.support.listening import Listening
from tests.support.providers import (
    CLIENT,
    SECRET,
    SmallProvider,
    new_key,
    real_provider,
    settings_for,
)

JOIN = "/sign-on/join"


@pytest.fixture(scope="module")
def running(new_database):
    with closing(SmallProvider()) as provider:
        settings = settings_for(provider.url) | {"public_url": "http://testserver"}
        url = new_database("sqlite")
        with closing(CannedSite(url, **settings)) as site:
            yield provider, site


@pytest.fixture
def provider(running):
    running[0].behave()
    return running[0]


@pytest.fixture
def school(running):
    running[1].app.state._state.pop("provider", None)
    return running[1]


@pytest.fixture
def no_passwords(school, monkeypatch):
    monkeypatch.setattr(school.service.settings, "passwords", False)


@pytest.fixture
def sign_on(school, provider):
    def as_(email, visitor=None, start="/sign-on", **claims):
        visitor = visitor or school.client()
        there = visitor.get(start).headers["location"]
        visitor.back = provider.approve(there, **{"sub": f"id of {email}", "email": email} | claims)
        visitor.answer = visitor.get(visitor.back)
        return visitor

    return as_


def operator(site, *arguments, **settings):
    return call_command(
        "grader", "user", *arguments, GRADER_DATABASE_URL=site.database_url, **settings
    )


def entered(site, email):
    visitor = site.client()
    visitor.answer = visitor.get(operator(site, "enter", email).stdout.strip())
    return visitor


def test_a_listed_person_signs_on_and_goes_where_they_wanted(school, sign_on):
    user = school.new_client()
    visitor = sign_on(user.email.upper(), start="/sign-on?then=/modules/base")
    assert visitor.answer.headers["location"] == "/modules/base"
    assert f"Example ID {user.email}" in words_of(visitor.get("/account"))
    renamed = sign_on("new-name@example.edu", sub=f"id of {user.email.upper()}")
    assert user.email in renamed.get("/account").text
    away = sign_on(user.email.upper(), start="/sign-on?then=//elsewhere.example")
    assert away.answer.headers["location"] == "/"


@pytest.mark.parametrize("email", ["stranger@example.edu", "stranger@other.example", None])
def test_someone_whom_no_course_lists_gets_no_account(school, provider, sign_on, email):
    provider.userinfo = {"sub": "stranger"}
    visitor = sign_on(email, sub="stranger")
    assert visitor.answer.status_code == 403 and not signed_in(visitor)
    assert ("no course here lists" if email else "did not give") in words_of(visitor.answer)
    assert "stranger" not in school.all_that_is_stored()


@pytest.mark.parametrize(
    ("claims", "named"),
    [
        ({"iss": "https://other.example"}, "'iss'"),
        ({"aud": "another"}, "'aud'"),
        ({"aud": [CLIENT, "another"]}, "'azp'"),
        ({"azp": "another"}, "'azp'"),
        ({"exp": 1}, "expired"),
        ({"exp": None}, "'exp'"),
        ({"nonce": "of another sign-in"}, "'nonce'"),
        ({"nonce": None}, "'nonce'"),
        ({"at_hash": "of another token"}, "'at_hash'"),
        ({"sub": "x" * 256}, "`sub`"),
    ],
)
def test_a_wrong_claim_is_refused_by_name(school, sign_on, claims, named):
    visitor = sign_on(school.new_client().email, **claims)
    assert visitor.answer.status_code == 502 and named in words_of(visitor.answer)
    assert not signed_in(visitor)


@pytest.mark.parametrize(
    ("key", "algorithm"), [(None, "none"), (SECRET, "HS256"), (new_key(), "ES256")], ids=range(3)
)
def test_a_token_that_the_providers_key_did_not_sign_is_refused(
    school, provider, sign_on, key, algorithm
):
    provider.sign = lambda claims: jwt.encode(claims, key, algorithm, {"kid": provider.key_id})
    visitor = sign_on(school.new_client().email)
    assert "ID token is not valid" in words_of(visitor.answer) and not signed_in(visitor)


def test_keys_are_kept_until_they_change_or_grow_old(school, provider, sign_on, monkeypatch):
    email = school.new_client().email
    assert signed_in(sign_on(email)) and signed_in(sign_on(email))
    assert provider.asked == ["openid-configuration", "token", "keys", "token"]
    provider.key, provider.key_id = new_key(), secrets.token_hex(4)
    assert signed_in(sign_on(email)) and provider.asked[4:] == ["token", "keys"]
    monkeypatch.setattr(oidc, "KEPT_SECONDS", 0)
    assert signed_in(sign_on(email)) and provider.asked[-1] == "keys"


def test_a_state_works_once_and_only_in_its_browser(school, provider, sign_on):
    email = school.new_client().email
    visitor = sign_on(email)
    assert signed_in(visitor) and visitor.get(visitor.back).status_code == 400
    for has_begun in (False, True):
        back = provider.approve(school.client().get("/sign-on").headers["location"], sub="other")
        victim = school.client()
        if has_begun:
            victim.get("/sign-on")
        assert "another browser" in victim.get(back).text and not signed_in(victim)
    assert provider.asked.count("token") == 1

    tabs = school.client()
    first, _ = (tabs.get("/sign-on").headers["location"] for _ in range(2))
    assert tabs.get(provider.approve(first, sub=f"id of {email}", email=email)).status_code == 303


def test_a_providers_refusal_is_told_without_a_strangers_words(school, provider):
    for error, is_shown in (("access_denied", True), ("Call 555 0100", False)):
        visitor = school.client()
        back = provider.approve(visitor.get("/sign-on").headers["location"])
        page = words_of(visitor.get(f"{back}&error={error}"))
        assert "did not sign you in" in page and (error in page) == is_shown


@pytest.mark.parametrize(
    ("email", "given", "verified", "gets_in"),
    [
        ("a@example.edu", None, "true", True),
        ("b@example.edu", None, "false", False),
        ("c@example.edu", None, False, False),
        ("d@example.edu", None, 1, False),
        ("e@example.edu", None, None, False),
        ("f@other.example", None, True, False),
        ("g@sub.example.edu", None, True, False),
        ("kim@example.edu", "\N{KELVIN SIGN}im@example.edu", True, False),
    ],
)
def test_only_a_verified_address_of_a_trusted_domain_leads_to_an_account(
    school, provider, sign_on, email, given, verified, gets_in
):
    school.new_client(email=email)
    provider.userinfo = {"sub": email, "email_verified": True}
    visitor = sign_on(given or email, sub=email, email_verified=verified)
    assert visitor.answer.headers["location"] == ("/" if gets_in else JOIN)
    assert signed_in(visitor) == gets_in


def test_an_address_from_userinfo_must_be_the_same_users(school, provider, sign_on):
    provider.description = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.userinfo = {"sub": "7", "email": school.new_client().email, "email_verified": True}
    assert "another user" in sign_on(None, sub="8").answer.text
    assert signed_in(sign_on(None, sub="7"))


@pytest.mark.parametrize(
    ("description", "said"),
    [
        ({"issuer": "https://other.example"}, "calls itself https://other.example"),
        ({"authorization_endpoint": "http://id.invalid/in"}, "not an https address"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "not an https address"),
        ({"jwks_uri": None}, "lacks a sound jwks_uri"),
        ({"padding": "x" * oidc.MAX_ANSWER_BYTES}, "over 1 MiB"),
    ],
)
def test_a_wrong_description_is_named(school, provider, description, said):
    provider.description = description
    page = school.client().get("/sign-on")
    assert page.status_code == 502 and said in words_of(page)
    provider.behave()
    assert school.client().get("/sign-on").status_code == 303


@pytest.mark.parametrize(
    ("endpoint", "answer", "said"),
    [
        ("token", (401, {"error": "invalid_client"}), "refused: invalid_client"),
        ("token", (200, {"access_token": "a"}), "no ID token"),
        ("token", (200, {"access_token": "a", "id_token": "a.b.c"}), "Sign-on is not working"),
        ("token", (200, b"<html>"), "Sign-on is not working"),
        ("token", (200, b" " * 2**21), "over 1 MiB"),
        ("keys", (503, {}), "status 503"),
        ("keys", (200, [1]), "cannot be read"),
    ],
    ids=range(7),
)
def test_a_broken_answer_gets_a_clear_page(school, provider, sign_on, endpoint, answer, said):
    provider.instead[endpoint] = lambda: answer
    page = sign_on(school.new_client().email).answer
    assert page.status_code == 502 and said in words_of(page)


def test_a_slow_provider_holds_no_turn_or_connection(school, provider, sign_on, monkeypatch):
    email, held, over = school.new_client().email, [], threading.Event()

    def hang():
        turns = school._running.app_state["turns"].database
        held.append((MAX_TURNS - turns._value, school.engine.pool.checkedout()))
        over.wait(10)
        return 503, {}

    assert signed_in(sign_on(email))
    provider.instead["token"] = hang
    monkeypatch.setattr(oidc, "PATIENCE_SECONDS", 0.7)
    page = sign_on(email).answer
    over.set()
    assert "did not answer in time" in page.text and held == [(0, 0)]


def test_a_provider_that_is_down_or_not_https_stops_nothing_else(school, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for scheme, said in (("http", "cannot be reached"), ("ftp", "not an https address")):
            issuer = f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"
            monkeypatch.setattr(school.service.settings, "oidc_issuer", issuer)
            school.app.state._state.pop("provider", None)
            page = school.client().get("/sign-on")
            assert said in page.text and "/sign-in" in forms_in(page)


def test_without_a_provider_there_is_no_sign_on(site):
    assert site.client().get("/sign-on").status_code == 404
    assert "/sign-on" not in site.client().get("/sign-in").text


def test_an_unproven_identity_is_joined_by_the_owner_who_confirms(school, sign_on):
    email = school.new_client(email="guest@other.example").email
    visitor = sign_on(email, start="/sign-on?then=/modules/base", name="<b>Gus</b>")
    page = visitor.get(JOIN)
    assert JOIN not in forms_in(page) and "<b>" not in page.text
    assert visitor.post(JOIN, data={"agreed": "true"}).status_code == 401

    elsewhere = entered(school, email)
    assert elsewhere.get(JOIN).status_code == 404
    assert post_form(elsewhere, JOIN, agreed="true").status_code == 404

    assert visitor.get(operator(school, "enter", email).stdout.strip()).headers["location"] == JOIN
    page = visitor.get(JOIN)
    assert f"Example ID , as <b>Gus</b>, {email}" in words_of(page)
    assert not signed_in(sign_on(email))
    assert send_form(visitor, page, JOIN, agreed="true", csrf="guess").status_code == 403
    assert send_form(visitor, page, JOIN, agreed="true").headers["location"] == "/modules/base"
    assert signed_in(sign_on(email)) and visitor.get(JOIN).status_code == 404


def test_a_form_joins_only_the_identity_that_it_named(school, sign_on):
    visitor = entered(school, school.new_client().email)
    page = sign_on("mine@other.example", visitor, "/sign-on?adding=true").get(JOIN)
    assert "addresses differ" in page.text
    newer = sign_on("theirs@other.example", visitor, "/sign-on?adding=true").get(JOIN)
    assert send_form(visitor, page, JOIN, agreed="true").status_code == 409
    assert send_form(visitor, newer, JOIN).status_code == 303
    assert visitor.get(JOIN).status_code == 404
    assert not signed_in(sign_on("mine@other.example"))
    assert not signed_in(sign_on("theirs@other.example"))


def test_the_last_way_in_cannot_be_removed_nor_anothers(school, sign_on):
    visitor = entered(school, school.new_client(email="ta@other.example").email)
    assert "prompt=login" in visitor.get("/sign-on?adding=true").headers["location"]
    page = sign_on("ta@example.edu", visitor, "/sign-on?adding=true").get(JOIN)
    assert send_form(visitor, page, JOIN, agreed="true").headers["location"] == "/account"
    [remove] = (path for path in forms_in(visitor.get("/account")) if path.endswith("/remove"))
    assert post_form(sign_on(school.new_client().email), remove).status_code == 404
    assert "last way" in post_form(visitor, remove).text and signed_in(sign_on("ta@example.edu"))
    post_form(visitor, "/account/password", password=PASSWORD)
    assert post_form(visitor, remove).status_code == 303
    assert not signed_in(sign_on("ta@example.edu"))


def test_nobody_who_can_sign_on_is_said_to_need_a_password(school, sign_on):
    inside, outside = school.new_client("ta"), school.new_client("ta", "needs@other.example")
    assert "Set a password" not in sign_on(inside.email).get("/").text
    assert "Set a password" in entered(school, outside.email).get("/").text
    for can, user in ((True, school.new_client("ta")), (False, outside)):
        only = {"role": "ta", "q": user.email, "can_sign_in": can}
        [row] = school.instructor.get("/api/v1/people", params=only).json()["items"]
        assert row["can_sign_in"] == can


def test_with_passwords_off_none_is_taken_or_set(school, sign_on, request):
    old, new = school.new_client(), school.new_client("ta", "new@other.example")
    school.client().post(invitation(school, old), data={"password": PASSWORD})
    request.getfixturevalue("no_passwords")
    with school.service.sessions.begin() as db:
        operators = credentials.issue(db, users.find_account(db, new.email), Purpose.PASSWORD)
    visitor, signed_on, form = school.client(), sign_on(old.email), {"password": PASSWORD}
    refusals = [visitor.post("/sign-in", data=form | {"email": old.email})]
    pages = [visitor.get("/sign-in"), signed_on.get("/account")]
    for make in (lambda: f"/welcome/{operators}", lambda: invitation(school, new)):
        pages.append(visitor.get(link := make()))
        refusals.append(visitor.post(link, data=form))
    assert visitor.post(f"{link}/join").status_code == 401
    assert post_form(signed_on, f"{link}/join").status_code == 403
    refusals.append(post_form(signed_on, "/account/password", current=PASSWORD, **form))
    refusals.append(new.put("/api/v1/me/password", json=form))
    assert all(each.status_code == 403 and "turned off" in each.text for each in refusals)
    assert all(page.status_code == 200 and 'type="password"' not in page.text for page in pages)
    assert not signed_in(visitor) and old.get("/api/v1/me").status_code == 200
    assert "Set a password" not in entered(school, new.email).get("/").text
    [remove] = (path for path in forms_in(pages[1]) if path.endswith("/remove"))
    assert post_form(signed_on, remove).status_code == 409


def test_the_operators_commands_say_how_each_gets_in(school, provider, sign_on):
    settings = settings_for(provider.url) | {"public_url": "http://testserver", "passwords": False}
    settings = {f"GRADER_{name.upper()}": value for name, value in settings.items()}
    assert "through their school" in operator(school, "add", "in@example.edu", **settings).stdout
    said = operator(school, "add", "out@other.example", **settings).stdout
    assert "grader user enter out@other.example" in said and "/welcome/" not in said
    refused = operator(school, "link", "out@other.example", **settings)
    assert refused.returncode and "user enter" in refused.stderr
    link = operator(school, "enter", "out@other.example", **settings).stdout.strip()
    assert [school.client().get(link).status_code for _ in range(2)] == [303, 404]

    visitor = sign_on("in@example.edu")
    assert not signed_in(sign_on("in@example.edu", sub="the next holder"))
    assert "from Example ID" in operator(school, "detach", "in@example.edu", **settings).stdout
    assert not signed_in(visitor) and signed_in(sign_on("in@example.edu", sub="the next holder"))
    assert operator(school, "detach", "out@other.example").returncode


def test_over_https_no_neighbouring_site_can_set_the_cookie(school, provider, monkeypatch):
    monkeypatch.setattr(school.service.settings, "public_url", "https://grader.example.edu")
    with TestClient(create_app(school.service), follow_redirects=False) as visitor:
        cookie = visitor.get("/sign-on").headers["set-cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie and "HttpOnly" in cookie


def test_signing_on_in_a_browser_with_a_real_provider(browser, new_database):
    ada = {"sub": "ada", "email": "ada@example.edu", "email_verified": True}
    gus = {"sub": "gus", "email": "gus@other.example", "email_verified": True, "name": "Gus Guest"}
    with (
        real_provider(ada, gus) as issuer,
        closing(
            CannedSite(new_database("sqlite"), public_url="http://x", **settings_for(issuer))
        ) as site,
    ):
        # The port is known only once it is bound.
        site.service.settings.public_url = None
        with closing(Listening(site.service)) as listening:
            url = site.service.settings.public_url = str(listening.client.base_url).rstrip("/")
            person = Visitor(browser, [], set())
            # The provider's page would fetch its style from the internet.
            person.page.route(
                re.compile(r"^(?!http://127\.0\.0\.1:)"),
                lambda route: route.fulfill(content_type="text/css"),
            )

            def sign_on_as(who):
                person.follow("Sign in with Example ID")
                person.send(who)

            person.page.goto(f"{url}/modules/base")
            person.sees("Or with a password")
            sign_on_as("ada")
            person.sees("no course here lists that address")
            site.new_client(email=ada["email"])
            sign_on_as("ada")
            assert person.page.url == f"{url}/modules/base"
            person.follow("Account")
            person.sees("Example ID ada@example.edu")
            person.send("Sign out")

            link = invitation(site, site.new_client(email=gus["email"]))
            sign_on_as("gus")
            person.sees("Gus Guest, gus@other.example", "sign in to it")
            person.page.goto(url + urlsplit(link).path)
            person.fill({"Choose a password": PASSWORD})
            person.send("Save and sign in")
            person.sees("can sign in to your account here")
            person.send("Yes, join them")
            person.follow("Account")
            person.send("Sign out")
            sign_on_as("gus")
            person.sees("Modules")
            assert [each for each in person.page.complaints if "403" not in str(each)] == []
            person.page.close()


def test_a_forgotten_password_leads_to_a_reset_where_there_is_mail(school, monkeypatch, request):
    assert 'href="/reset"' not in school.client().get("/sign-in").text
    monkeypatch.setattr(school.service.settings, "smtp_host", "127.0.0.1")
    assert 'href="/reset"' in school.client().get("/sign-in").text
    request.getfixturevalue("no_passwords")
    assert 'href="/reset"' not in school.client().get("/sign-in").text
