import base64
import hashlib
import hmac
import json
import re
import time

import jwt
import pytest
from fastapi.responses import Response

from grader.classroom.storage.tables import Role
from grader.integrations.lti import tokens
from grader.integrations.lti.messages import Person
from tests.support.linked import STATUS, Linked, begin, post_form, register
from tests.support.lms import CLIENT_ID, INSTRUCTOR, LEARNER, ROLE, SPEC, TA, key_pair

INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person"


def is_signed_in(browser):
    return browser.get("/account").status_code == 200


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (LEARNER, Role.STUDENT),
        (INSTRUCTOR, Role.INSTRUCTOR),
        (TA, Role.TA),
        (["Learner"], Role.STUDENT),
        ("Learner", Role.STUDENT),
        (["urn:lti:role:ims/lis/Instructor"], Role.INSTRUCTOR),
        (["urn:lti:instrole:ims/lis/Instructor"], Role.DROPPED),
        (["Instructor", "Learner"], Role.INSTRUCTOR),
        ([f"{ROLE}/Instructor#Grader"], Role.TA),
        ([f"{ROLE}/Learner#Instructor"], Role.STUDENT),
        ([*LEARNER, f"{INSTITUTION}#Instructor", f"{INSTITUTION}#Administrator"], Role.STUDENT),
        ([f"{INSTITUTION}#Instructor"], Role.DROPPED),
        ([f"{ROLE}#Mentor", f"{ROLE}#ContentDeveloper"], Role.DROPPED),
        ([], Role.DROPPED),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert Person(user_id="1", roles=roles, status="").role == role


def test_a_launch_signs_in_enrols_and_opens_the_module(linked, store):
    link, course = linked.add_assignment("words"), linked.course
    people = [course.add("Ada <b>"), course.add("Bo", TA), course.add("Cy", INSTRUCTOR)]
    for member in people:
        visit = linked.launch(member, link)
        assert (visit.page.status_code, visit.path) == (200, f"{linked.site.prefix}/modules/words")
        assert member["email"] in visit.browser.get("/account").text
    assert linked.roles().items() >= {"Ada <b>": "student", "Bo": "ta", "Cy": "instructor"}.items()
    assert linked.launch(people[0]).path == f"{linked.site.prefix}/"
    assert len(linked.roles()) == 4


def resigned(form, change=None, key="first", **header):
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | (change or {})
    header = jwt.get_unverified_header(form["id_token"]) | header
    claims = {name: value for name, value in claims.items() if value is not None}
    if header["alg"] in ("none", "HS256"):
        parts = (base64.urlsafe_b64encode(json.dumps(each).encode()) for each in (header, claims))
        signed = b".".join(parts).replace(b"=", b"")
        mark = hmac.digest(key_pair(key)[1].encode(), signed, hashlib.sha256) * (
            header["alg"] != "none"
        )
        return form | {
            "id_token": f"{signed.decode()}.{base64.urlsafe_b64encode(mark).decode().strip('=')}"
        }
    return form | {"id_token": jwt.encode(claims, key_pair(key)[0], header["alg"], header)}


def test_a_wrong_token_is_refused_by_name(linked):
    ada, now = linked.course.add("Ada"), int(time.time())
    wrongs = [
        ("another audience", {"change": {"aud": "other", "azp": None}}),
        ("another audience", {"change": {"aud": [CLIENT_ID, "other"], "azp": "other"}}),
        ("another audience", {"change": {"aud": [CLIENT_ID, "other"], "azp": None}}),
        ("another issuer", {"change": {"iss": "https://other.example.edu"}}),
        ("has expired", {"change": {"exp": now - 1}}),
        ("exp", {"change": {"exp": None}}),
        ("nonce", {"change": {"nonce": "other"}}),
        ("deployment &#39;9&#39;", {"change": {f"{SPEC}/lti/claim/deployment_id": "9"}}),
        ("1.3.0", {"change": {f"{SPEC}/lti/claim/version": "1.1"}}),
        (
            "kind of message",
            {"change": {f"{SPEC}/lti/claim/message_type": "DataPrivacyLaunchRequest"}},
        ),
        ("within a course", {"change": {f"{SPEC}/lti/claim/context": None}}),
        ("not valid", {"change": {f"{SPEC}/lti/claim/resource_link": []}}),
        ("sub", {"change": {"sub": None}}),
        ("algorithm", {"alg": "none"}),
        ("algorithm", {"alg": "HS256"}),
        ("algorithm", {"alg": "RS512"}),
        ("signature", {"key": "second"}),
        ("key is not one", {"kid": "other"}),
    ]
    for words, how in wrongs:
        browser = linked.root.client()
        url, form = begin(linked.lms, browser, linked.course, ada)
        page = browser.post(url, data=resigned(form, **how), follow_redirects=True)
        assert (page.status_code, words in page.text) == (403, True), (how, page.text)
        assert not is_signed_in(browser)
    assert "Ada" not in linked.roles()

    # The same means give a token that is taken, even from a clock that is ahead.
    url, form = begin(linked.lms, browser, linked.course, ada)
    sound = {"aud": ["other", CLIENT_ID], "iat": now + 5, "nbf": now + 5, "email": None}
    sound |= {"sub": 7, f"{SPEC}/lti/claim/custom": {"module": 1}}
    browser.post(url, data=resigned(form, sound), follow_redirects=True)
    assert is_signed_in(browser)


def test_nothing_of_a_launch_works_twice(linked):
    browser, ada = linked.root.client(), linked.course.add("Ada")
    url, form = begin(linked.lms, browser, linked.course, ada)
    cookies = dict(browser.cookies)
    entry = browser.post(url, data=form).headers["location"]
    assert browser.get(entry).status_code == 303
    browser.cookies.clear()
    browser.cookies.update(cookies)

    assert "have been used" in browser.post(url, data=form).text
    assert "has been used" in browser.get(entry).text
    _, fresh = begin(linked.lms, browser, linked.course, ada)
    assert "its nonce" in browser.post(url, data=form | {"state": fresh["state"]}).text
    assert not is_signed_in(browser)


def test_a_state_from_another_browser_is_refused(linked):
    theirs, mine, ada = linked.root.client(), linked.root.client(), linked.course.add("Ada")
    url, form = begin(linked.lms, theirs, linked.course, ada)
    begin(linked.lms, mine, linked.course, ada)
    page = mine.post(url, data=form, follow_redirects=True)
    assert page.status_code == 403 and "another browser" in page.text
    assert not is_signed_in(mine) and "Ada" not in linked.roles()


def test_two_tabs_launch_at_once_and_a_launch_replaces_the_session(linked):
    browser, people = linked.root.client(), [linked.course.add(name) for name in ("Ada", "Bo")]
    for member, (url, form) in [(m, begin(linked.lms, browser, linked.course, m)) for m in people]:
        assert browser.post(url, data=form, follow_redirects=True).status_code == 200
        assert member["email"] in browser.get("/account").text


def test_a_login_names_a_registered_platform_and_is_only_framed_where_it_must_be(linked):
    browser, url = linked.root.client(), linked.lms.login_url(linked.course, linked.teacher)
    calls = len(linked.lms.calls)
    assert browser.get(url.replace(CLIENT_ID, "other")).status_code == 404
    assert browser.get("/lti/login?iss=https://a.example&login_hint=1").status_code == 404
    assert (
        browser.post("/lti/login", data={"iss": linked.lms.url, "login_hint": "1"}).status_code
        == 302
    )
    assert len(linked.lms.calls) == calls

    framed = linked.root.client().get(url, headers={"Sec-Fetch-Dest": "iframe"})
    assert 'target="_blank"' in framed.text and "set-cookie" not in framed.headers
    assert "frame-ancestors *" in framed.headers["content-security-policy"]
    setup = linked.launch(linked.teacher, "choose").page
    assert "frame-ancestors 'none'" in setup.headers["content-security-policy"]


def test_new_keys_are_fetched_but_not_for_every_bad_token(empty_site, other_lms, monkeypatch):
    register(empty_site, other_lms)
    linked = Linked(empty_site, other_lms)
    other_lms.use_key("second")
    monkeypatch.setattr(tokens, "ASK_AGAIN_SECONDS", 3600)
    assert linked.launch(linked.teacher).page.status_code == 403
    assert [each.path for each in other_lms.calls] == ["keys"]

    monkeypatch.setattr(tokens, "ASK_AGAIN_SECONDS", 0)
    other_lms.trouble = lambda asked: Response("Down for upkeep", 503)
    page = linked.launch(linked.teacher).page
    assert page.status_code == 502 and "Down for upkeep" in page.text
    other_lms.trouble = lambda asked: None
    assert linked.launch(linked.teacher).page.status_code == 200


def test_who_may_not_come_in(linked):
    observer = linked.course.add("Ob", [f"{ROLE}#Mentor", f"{INSTITUTION}#Instructor"])
    assert "does not list you" in linked.launch(observer).page.text
    assert "Only an instructor" in linked.launch(linked.course.add("Bo", TA), "choose").page.text

    linked.course = linked.lms.add_course()
    assert "not linked" in linked.launch(linked.course.add("Ada")).page.text
    stranger = linked.launch(linked.course.add("Eve", INSTRUCTOR))
    assert "there is no account" in stranger.page.text and not is_signed_in(stranger.browser)
    assert len(linked.roles()) == 1


def test_only_a_courses_instructor_links_it(linked):
    linked.course = linked.lms.add_course()
    elsewhere = linked.root.add_course(f"{linked.site.slug}-b")
    ta = linked.site.new_client("ta", elsewhere.instructor.email)
    visit = linked.launch(linked.course.add("Eve", INSTRUCTOR, email=ta.email))
    assert post_form(visit.browser, visit.page, course=linked.site.slug).status_code == 403
    assert len(linked.status()["links"]) == 1

    owner = linked.launch(
        linked.course.add("Grace", INSTRUCTOR, email=linked.site.new_client("instructor").email)
    )
    assert owner.browser.get(visit.path).status_code == 404
    assert post_form(visit.browser, visit.page, course=elsewhere.slug).status_code == 200


def test_an_untrusted_address_leads_to_no_account_until_its_owner_joins_it(linked):
    owner = linked.site.new_client("instructor", f"dean@{linked.site.slug}.example.org")
    member = linked.course.add("Eve", email=owner.email)
    visit = linked.launch(member)
    assert visit.path == "/sign-on/join" and not is_signed_in(visit.browser)
    assert "has an account here" in linked.sync()["left_out"][0]

    password = {"password": "a long enough one"}
    owner.put("/api/v1/me/password", json=password).raise_for_status()
    asked = visit.browser.post(
        "/sign-in", data={"email": owner.email, **password}, follow_redirects=True
    )
    shown = re.search('name="shown" value="(.*?)"', asked.text)[1]
    joined = post_form(visit.browser, asked, shown=shown, agreed="true")
    assert joined.url.path == f"{linked.site.prefix}/"
    assert linked.launch(member).path == joined.url.path and linked.roles()["Eve"] == "instructor"


def test_a_look_alike_of_an_address_leads_to_no_account(linked):
    owner = linked.site.new_client(email=f"kim.{linked.site.slug}@example.edu")
    visit = linked.launch(linked.course.add("Eve", email="\N{KELVIN SIGN}" + owner.email[1:]))
    assert not is_signed_in(visit.browser)


def test_an_account_on_an_untrusted_word_does_not_reach_its_owners_courses(linked):
    member = linked.course.add("Eve", email=f"dean@{linked.site.slug}.example.org")
    browser = linked.launch(member).browser
    elsewhere = linked.root.add_course(f"{linked.site.slug}-b")
    new = {"email": member["email"], "role": "instructor"}
    elsewhere.instructor.post("/api/v1/people", json=new).raise_for_status()
    assert browser.get(f"{elsewhere.prefix}/").status_code == 403

    there = Linked(elsewhere, linked.lms, linked.root)
    there.course.members[member["user_id"]] = member
    for _ in range(2):
        assert there.launch(member).page.status_code == 403
    assert linked.launch(member).page.status_code == 200


def test_a_withheld_address_is_made_up_and_cannot_be_claimed(linked):
    assert linked.launch(linked.course.add("Ada", email=None)).page.status_code == 200
    (ada,) = linked.site.instructor.get("/api/v1/people?q=Ada").json()["items"]
    assert ada["email"].endswith("@placeholder.invalid")
    eve = linked.launch(linked.course.add("Eve", email=ada["email"]))
    assert is_signed_in(eve.browser) and ada["email"] not in eve.browser.get("/account").text


def test_an_archived_course_admits_its_people_and_enrols_nobody(linked):
    ada, bo = linked.course.add("Ada"), linked.course.add("Bo")
    linked.launch(ada)
    choosing = linked.launch(linked.teacher, "choose")
    linked.site.instructor.put(
        "/api/v1/course/archived", json={"archived": True}
    ).raise_for_status()
    assert linked.launch(ada).page.status_code == 200
    assert post_form(choosing.browser, choosing.page, modules="base").status_code == 409
    assert "archived" in linked.launch(bo).page.text and "Bo" not in linked.roles()


def test_deep_linking_gives_links_with_columns(linked):
    linked.site.instructor.put("/api/v1/modules/words/policy", json={"points": 40})
    visit = linked.launch(linked.teacher, "choose")
    assert post_form(visit.browser, visit.page).status_code == 422
    page = post_form(visit.browser, visit.page, modules=["base", "words"])
    answer = re.search('name="JWT" value="(.*?)"', page.text)[1]
    items = linked.lms.validate_deeplinking_resp({"JWT": answer})
    assert [(each["custom"], each["lineItem"]["scoreMaximum"]) for each in items] == [
        ({"module": "base"}, 100),
        ({"module": "words"}, 40),
    ]
    for item in items:
        linked.course.add_link(item)
    assert [each["module"] for each in linked.sync()["columns"]] == ["base", "words"]


def test_an_assignment_without_a_module_asks_the_instructor_for_one(linked):
    link, ada = linked.course.add_link({"title": "Homework 1"}), linked.course.add("Ada")
    assert linked.launch(ada, link).path == f"{linked.site.prefix}/"
    visit = linked.launch(linked.teacher, link)
    assert post_form(visit.browser, visit.page, modules=["base", "words"]).status_code == 422
    assert "Homework 1" in post_form(visit.browser, visit.page, modules="words").text
    assert linked.launch(ada, link).path.endswith("/modules/words")

    linked.site.instructor.delete(f"{STATUS}/links/{linked.status()['links'][0]['id']}")
    assert "not linked" in linked.launch(ada, link).page.text and "Ada" in linked.roles()


def test_a_module_that_is_worth_nothing_gets_no_column(linked):
    linked.site.instructor.put("/api/v1/modules/base/policy", json={"points": 0})
    visit = linked.launch(linked.teacher, "choose")
    page = post_form(visit.browser, visit.page, modules="base")
    answer = re.search('name="JWT" value="(.*?)"', page.text)[1]
    (item,) = linked.lms.validate_deeplinking_resp({"JWT": answer})
    assert item["custom"] == {"module": "base"} and "lineItem" not in item
