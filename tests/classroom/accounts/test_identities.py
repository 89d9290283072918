"""Whose account an issuer's word leads to, and what others keep of it."""

import secrets
from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.classroom.accounts import credentials, handshakes, identities, users, ways_in
from grader.classroom.accounts.identities import Claim, MustSignInError
from grader.classroom.storage.tables import Account, Platform, Purpose
from grader.errors import ConflictError
from tests.classroom.accounts.test_accounts import PASSWORD, post_form, sign_in, signed_in
from tests.classroom.accounts.test_many_courses import (
    _second_course,
    add,
    enters,
    link,
    token_of,
    use,
)
from tests.support.commands import call_command
from tests.support.forms import forms_in, send_form, words_of

ISSUER = "lti https://lms.example 1"


@pytest.fixture
def other(site):
    with site.service.sessions.begin() as db:
        if not db.scalar(select(Platform).filter_by(name="The LMS")):
            urls = dict.fromkeys(("auth_url", "token_url", "keys_url"), "")
            named = {"name": "The LMS", "issuer": "https://lms.example", "client_id": "1"}
            db.add(Platform(**named, **urls, deployments=[], domains=[]))
    return _second_course(site)


@pytest.fixture
def email():
    return new_email()


def new_email():
    return f"{secrets.token_hex(5)}@example.edu"


def claim(email, is_proven=True):
    return Claim(ISSUER, secrets.token_hex(5), email, is_proven)


def come(site, who, creates=False):
    """A browser with the session that the claim leads to."""
    with site.service.sessions.begin() as db:
        users.lock_accounts(db)
        account = identities.new_account(db, who) if creates else identities.account_for(db, who)
        identities.arrive(db, who, account)
        secret = credentials.issue(db, account, Purpose.SESSION)
    visitor = site.client()
    visitor.cookies.set("grader_session", secret, "testserver.local")
    return visitor


def join(site, who, email):
    with site.service.sessions.begin() as db:
        identities.join(db, who, users.find_account(db, email))


def is_joined(site, who):
    with site.service.sessions() as db:
        return identities.find(db, who) is not None


def let_in(site, email):
    """As a platform's launch does, for an account that it has made."""
    with site.classroom.sessions.begin() as db:
        users.find_user(db, email).awaits_link = False


@pytest.mark.parametrize(
    ("domain", "is_trusted"),
    [
        ("example.edu", True),
        ("cs.example.edu", False),
        ("notexample.edu", False),
        ("example.edu.evil.example", False),
        ("cs.example.org", True),
        ("example.org", False),
        ("notexample.org", False),
    ],
)
def test_a_domain_is_matched_whole_here_and_in_queries(site, domain, is_trusted):
    domains, email = ["example.edu", "*.example.org"], f"example.edu@{domain}"
    assert identities.is_trusted(domains, email) == is_trusted
    sign_on = {"oidc_issuer": "https://id.example.edu", "oidc_domains": domains}
    settings = site.service.settings.model_copy(update=sign_on)
    with site.service.sessions(info={"settings": settings}) as db:
        db.add(account := Account(email=email))
        db.flush()
        assert ways_in.holds(db, ways_in.proves_address(db), account) == is_trusted


def test_an_unproven_address_leads_not_even_to_an_unused_account(site, email):
    add(site, email)
    with pytest.raises(MustSignInError):
        come(site, claim(email, is_proven=False))


def test_a_proven_address_opens_all_its_courses_and_is_listed(site, other, email):
    add(site, email), add(other, email)
    visitor = come(site, claim(email))
    assert enters(visitor) == [True, True]
    assert f"The LMS {email}" in words_of(visitor.get("/account"))


def test_a_recycled_address_does_not_lead_to_its_former_holders_account(site, email):
    add(site, email)
    come(site, former := claim(email))
    with pytest.raises(MustSignInError, match="another user's"):
        come(site, claim(email))
    assert signed_in(come(site, former))


def test_an_identity_is_not_joined_to_a_second_account(site, email):
    add(site, email), add(site, second := new_email())
    with pytest.raises(ConflictError, match="account of its own"):
        join(site, who := claim(email), second)
    come(site, who)
    with pytest.raises(ConflictError, match="another account"):
        join(site, who, second)


def test_an_instructor_who_had_the_account_keeps_nothing_of_it(site, other, email):
    here = add(site, email)
    instructor = use(site, link(site, here))
    token, spare = token_of(site, instructor), link(site, here)
    join(site, theirs := claim(new_email()), email)
    come(site, owners := claim(email))
    assert signed_in(instructor), "a password lasts while no other course is at stake"

    there = add(other, email)
    assert enters(come(site, theirs)) == [True, False]
    owner = site.client()
    owner.cookies = instructor.cookies
    assert "sign in again" in owner.get("/courses/second/").text
    assert post_form(owner, f"{link(other, there)}/join").status_code == 403

    assert enters(come(site, owners)) == [True, True]
    assert enters(instructor) == enters(token) == [False, False] and not is_joined(site, theirs)
    assert site.client().get(spare).status_code == 404 and not signed_in(sign_in(site, email)[0])


def test_an_instructors_identity_does_not_outlast_the_owners_new_password(site, other, email):
    owner = use(site, link(site, add(site, email)))
    join(site, theirs := claim(new_email()), email)
    post_form(owner, "/account/password", current=PASSWORD, password=PASSWORD + "!")
    assert not is_joined(site, theirs)


def test_one_who_took_an_address_on_an_untrusted_word_loses_it_to_its_owner(site, other, email):
    squatter = come(site, theirs := claim(email, is_proven=False), creates=True)
    add(site, email), let_in(site, email)
    token = token_of(site, squatter)
    add(other, email)
    assert enters(come(site, theirs)) == enters(token) == [True, False]
    assert enters(come(site, claim(email))) == [True, True]
    assert enters(squatter) == enters(token) == [False, False] and not is_joined(site, theirs)


@pytest.mark.parametrize("by_link", [False, True])
def test_what_a_squatter_did_as_an_instructor_is_not_the_owners(site, other, email, by_link):
    squatter = come(site, claim(email, is_proven=False), creates=True)
    teaching = {"email": email, "role": "instructor"}
    site.instructor.post("/api/v1/people", json=teaching), let_in(site, email)
    as_squatter = site.in_course("main")
    as_squatter.instructor = token_of(site, squatter)
    held = use(site, link(as_squatter, add(site, first := new_email())))
    spare = link(as_squatter, add(site, second := new_email()))

    other.instructor.post("/api/v1/people", json=teaching)
    if by_link:
        done = call_command("grader", "user", "link", email, GRADER_DATABASE_URL=site.database_url)
        use(site, done.stdout.strip())
    else:
        come(site, claim(email))
    add(other, first), add(other, second)
    assert enters(held) == [True, False]
    assert enters(use(site, spare)) == [False, False]


@pytest.mark.parametrize("by_link", [False, True])
def test_a_roster_that_moves_an_address_gives_its_account_to_nobody_else(
    site, other, email, by_link
):
    row = {"email": new_email(), "student_id": secrets.token_hex(5)}
    site.instructor.post("/api/v1/roster", json={"people": [row]}).raise_for_status()
    mover = come(site, theirs := claim(row["email"]))
    token, user_id = token_of(site, mover), token_of(site, mover).get("/api/v1/me").json()["id"]
    moved = {"people": [row | {"email": email}]}
    site.instructor.post("/api/v1/roster", json=moved).raise_for_status()
    assert email in come(site, theirs).get("/account").text

    owner = use(site, link(site, user_id)) if by_link else come(site, claim(email))
    assert not signed_in(mover) and not is_joined(site, theirs)
    use(site, link(other, add(other, email))) if by_link else add(other, email)
    assert enters(owner) == [True, True] and enters(token) == [False, False]


def test_an_account_without_a_password_joins_a_course_by_its_session(site, other, email):
    visitor = come(site, claim(email, is_proven=False), creates=True)
    add(site, email), let_in(site, email)
    url = link(other, add(other, email))
    assert not forms_in(site.client().get(url)) and use(site, url).answer.status_code == 400
    [action] = forms_in(page := visitor.get(url))
    assert send_form(visitor, page, action).headers["location"] == "/courses/second/"
    assert enters(visitor) == [True, True] and visitor.get(url).status_code == 404


def test_the_operators_link_opens_all_courses_to_its_holder_alone(site, other, email):
    instructor = use(site, link(site, add(site, email)))
    add(other, email)
    done = call_command("grader", "user", "enter", email, GRADER_DATABASE_URL=site.database_url)
    (visitor := site.client()).get(done.stdout.strip())
    assert enters(visitor) == [True, True] and "have ended" in done.stderr
    assert not signed_in(instructor) and not signed_in(sign_in(site, email)[0])


def test_a_handshake_is_of_one_kind_and_works_once_and_in_time(site):
    with site.service.sessions() as db:
        secret = handshakes.begin(db, "kind", {"a": 1})
        late = handshakes.begin(db, "kind", {}, lifetime=timedelta(seconds=-1))
        assert handshakes.find(db, "kind", late) is handshakes.redeem(db, "kind", late) is None
        assert (
            handshakes.find(db, "other", secret) is handshakes.redeem(db, "other", secret) is None
        )
        assert handshakes.find(db, "kind", secret) == {"a": 1}
        assert [handshakes.redeem(db, "kind", secret) for _ in range(2)] == [{"a": 1}, None]


def test_a_flood_of_handshakes_is_bounded_and_shuts_nobody_out(site, monkeypatch):
    monkeypatch.setattr(handshakes, "OPEN_PER_ADDRESS", 2)
    whose = [("kind", "home"), ("other", "campus"), *[("kind", "campus")] * 4]
    with site.service.sessions() as db:
        begun = [(kind, handshakes.begin(db, kind, {}, address)) for kind, address in whose]
        kept = [handshakes.find(db, *each) is not None for each in begun]
    assert kept == [True, True, False, False, True, True]
