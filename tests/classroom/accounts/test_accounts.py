import re

import pytest

from tests.support.commands import call_command

PASSWORD = "a long enough one"


def invitation(site, user):
    return site.instructor.post(f"/api/v1/people/{user.id}/link").json()["url"]


def post_form(visitor, path, **fields):
    csrf = re.search(r'name="csrf" value="(\w+)"', visitor.get("/account").text)[1]
    return visitor.post(path, data={"csrf": csrf, **fields})


def signed_in(visitor):
    return visitor.get("/account").status_code == 200


@pytest.fixture
def member(site):
    """Someone with a password, and a browser in which they are signed in."""
    user, visitor = site.new_client(), site.client()
    visitor.post(invitation(site, user), data={"password": PASSWORD})
    assert signed_in(visitor)
    return user, visitor


def sign_in(site, email, password=PASSWORD, **fields):
    visitor = site.client()
    return visitor, visitor.post("/sign-in", data={"email": email, "password": password, **fields})


def test_a_link_works_once_and_only_the_newest(site):
    user = site.new_client()
    older, link = invitation(site, user), invitation(site, user)
    assert site.client().get(older).status_code == 404
    assert site.client().post(link, data={"password": "short"}).status_code == 422
    assert site.client().post(link, data={"password": PASSWORD}).status_code == 303
    assert site.client().post(link, data={"password": PASSWORD}).status_code == 404
    dump = site.all_that_is_stored()
    assert "$argon2id$" in dump and PASSWORD not in dump


def test_there_is_no_default_password(site):
    for password in ("", "instructor"):
        assert not signed_in(sign_in(site, "instructor@localhost", password)[0])


def test_the_printed_link_works_once(server):
    visitor = server.client()
    visitor.get(server.link)
    assert signed_in(visitor) and server.client().get(server.link).status_code == 404


def test_sign_in_is_throttled_until_a_reset(site, member):
    user, first_browser = member
    assert {sign_in(site, user.email, "wrong")[1].status_code for _ in range(10)} == {400}
    assert sign_in(site, user.email)[1].status_code == 429
    path = call_command(
        "grader", "user", "link", user.email, GRADER_DATABASE_URL=site.database_url
    ).stdout.strip()
    site.client().post(path, data={"password": PASSWORD + "!"})
    assert signed_in(sign_in(site, user.email.upper(), PASSWORD + "!")[0])
    assert not signed_in(first_browser)


@pytest.mark.parametrize(
    ("then", "goes_to"), [("/modules/base", "/modules/base"), ("//elsewhere", "/"), ("/\\x", "/")]
)
def test_sign_in_leads_only_within_the_site(site, member, then, goes_to):
    assert sign_in(site, member[0].email, then=then)[1].headers["location"] == goes_to


def test_forms_from_other_sites_are_refused(site, member):
    user, visitor = member
    assert visitor.post("/account/tokens", data={"csrf": "guess"}).status_code == 403
    assert visitor.post("/api/v1/me/tokens", json={}).status_code == 401
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "null"}):
        form = {"email": user.email, "password": PASSWORD}
        assert site.client().post("/sign-in", data=form, headers=headers).status_code == 403
    assert "default-src 'none'" in visitor.get("/").headers["content-security-policy"]


def test_sessions_and_tokens_can_be_revoked(site, member):
    user, visitor = member
    token = re.search(r"<code>(mg_\S+)</code>", post_form(visitor, "/account/tokens").text)[1]
    *_, session, made = user.get("/api/v1/me").json()["access"]
    assert site.new_client().delete(f"/api/v1/me/access/{made['id']}").status_code == 404
    assert site.client(token).delete(f"/api/v1/me/access/{session['id']}").status_code == 204
    assert not signed_in(visitor)
    user.delete(f"/api/v1/me/access/{made['id']}")
    assert site.client(token).get("/api/v1/me").status_code == 401

    site.instructor.delete(f"/api/v1/people/{user.id}/access")
    assert user.get("/api/v1/me").status_code == 401 and not signed_in(sign_in(site, user.email)[0])


def test_a_new_password_needs_the_old_one(site, member):
    user, visitor = member
    new = {"password": "another long one"}
    assert post_form(visitor, "/account/password", current="wrong", **new).status_code == 403
    assert post_form(visitor, "/account/password", current=PASSWORD, **new).status_code == 303
    assert signed_in(visitor) and signed_in(sign_in(site, user.email, **new)[0])
