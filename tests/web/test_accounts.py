import re

import pytest

PASSWORD = "a long enough one"


def invitation(toy, user):
    return toy.instructor.post(f"/api/v1/people/{user.id}/link").json()["url"]


def post_form(visitor, path, **fields):
    csrf = re.search(r'name="csrf" value="(\w+)"', visitor.get("/account").text)[1]
    return visitor.post(path, data={"csrf": csrf, **fields})


def signed_in(visitor):
    return visitor.get("/account").status_code == 200


@pytest.fixture
def member(toy):
    """Someone with a password, and a browser in which they are signed in."""
    user, visitor = toy.new_client(), toy.client()
    visitor.post(invitation(toy, user), data={"password": PASSWORD})
    assert signed_in(visitor)
    return user, visitor


def sign_in(toy, email, password=PASSWORD, **fields):
    visitor = toy.client()
    return visitor, visitor.post("/sign-in", data={"email": email, "password": password, **fields})


def test_a_link_works_once_and_only_the_newest(toy):
    user = toy.new_client()
    older, link = invitation(toy, user), invitation(toy, user)
    assert toy.client().get(older).status_code == 404
    assert toy.client().post(link, data={"password": "short"}).status_code == 422
    assert toy.client().post(link, data={"password": PASSWORD}).status_code == 303
    assert toy.client().post(link, data={"password": PASSWORD}).status_code == 404
    dump = toy.all_that_is_stored()
    assert "$argon2id$" in dump and PASSWORD not in dump


def test_there_is_no_default_password(toy):
    for password in ("", "instructor"):
        assert not signed_in(sign_in(toy, "instructor@localhost", password)[0])


def test_the_printed_link_works_once(server):
    visitor = server.client()
    visitor.get(server.link)
    assert signed_in(visitor) and server.client().get(server.link).status_code == 404


def test_sign_in_is_throttled_until_a_reset(toy, member):
    user, first_browser = member
    assert {sign_in(toy, user.email, "wrong")[1].status_code for _ in range(10)} == {400}
    assert sign_in(toy, user.email)[1].status_code == 429
    path = toy.command("user", "link", user.email).stdout.strip()
    toy.client().post(path, data={"password": PASSWORD + "!"})
    assert signed_in(sign_in(toy, user.email.upper(), PASSWORD + "!")[0])
    assert not signed_in(first_browser)


@pytest.mark.parametrize(
    ("then", "goes_to"), [("/modules/base", "/modules/base"), ("//elsewhere", "/"), ("/\\x", "/")]
)
def test_sign_in_leads_only_within_the_site(toy, member, then, goes_to):
    assert sign_in(toy, member[0].email, then=then)[1].headers["location"] == goes_to


def test_forms_from_other_sites_are_refused(toy, member):
    user, visitor = member
    assert visitor.post("/account/tokens", data={"csrf": "guess"}).status_code == 403
    assert visitor.post("/api/v1/me/tokens", json={}).status_code == 401
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "null"}):
        form = {"email": user.email, "password": PASSWORD}
        assert toy.client().post("/sign-in", data=form, headers=headers).status_code == 403
    assert "default-src 'none'" in visitor.get("/").headers["content-security-policy"]


def test_sessions_and_tokens_can_be_revoked(toy, member):
    user, visitor = member
    token = re.search(r"<code>(mg_\S+)</code>", post_form(visitor, "/account/tokens").text)[1]
    *_, session, made = user.get("/api/v1/me").json()["access"]
    assert toy.new_client().delete(f"/api/v1/me/access/{made['id']}").status_code == 404
    assert toy.client(token).delete(f"/api/v1/me/access/{session['id']}").status_code == 204
    assert not signed_in(visitor)
    user.delete(f"/api/v1/me/access/{made['id']}")
    assert toy.client(token).get("/api/v1/me").status_code == 401

    toy.instructor.delete(f"/api/v1/people/{user.id}/access")
    assert user.get("/api/v1/me").status_code == 401 and not signed_in(sign_in(toy, user.email)[0])


def test_a_new_password_needs_the_old_one(toy, member):
    user, visitor = member
    new = {"password": "another long one"}
    assert post_form(visitor, "/account/password", current="wrong", **new).status_code == 403
    assert post_form(visitor, "/account/password", current=PASSWORD, **new).status_code == 303
    assert signed_in(visitor) and signed_in(sign_in(toy, user.email, **new)[0])
