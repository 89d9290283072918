import io
import json
import time
import zipfile

import pytest

from grader.classroom.accounts import credentials, resets, users
from grader.classroom.accounts.mailboxes import new_link
from grader.web.pages import reset
from tests.integrations.mail.test_invitations import (
    OTHER,
    PASSWORD,
    SIGN_ON,
    change_address,
    in_another_course,
)
from tests.support.speeds import exhaustive


def ask(post, email, **headers):
    return post.site.client().post(
        "http://testserver/reset", data={"email": email}, headers=headers
    )


def ask_from(post, address, email):
    with post.site.service.sessions.begin() as db:
        resets.ask(db, email, address)


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
def test_one_link_sets_the_password_for_all_ones_courses(post):
    email, elsewhere = in_another_course(post)
    post.add(email=email)
    before = post.sign_in(email, PASSWORD)
    ask(post, f" {email.upper()} ", Host="elsewhere.example")
    [mail] = post.deliver()
    assert mail.to == email and mail.link.startswith("http://testserver/welcome/")
    assert post.site.client().get(mail.link).status_code == 200
    assert before.get(elsewhere).status_code == 200 and post.sign_in(email, PASSWORD)

    assert post.use(mail.link, OTHER).status_code == 303
    assert before.get(elsewhere).status_code == 303 and not post.sign_in(email, PASSWORD)
    after = post.sign_in(email, OTHER)
    assert after.get(elsewhere).status_code == after.get("/").status_code == 200
    assert post.use(mail.link, PASSWORD).status_code == 404
    ask(post, email)
    assert len(post.deliver()) == 1


def test_it_works_in_an_archive_and_for_an_hour(post):
    email = post.add()["email"]
    post.instructor.put("/api/v1/course/archived", json={"archived": True}).raise_for_status()
    ask(post, email)
    [mail] = post.deliver()
    post.pass_time(minutes=59)
    assert post.site.client().get(mail.link).status_code == 200
    post.pass_time(minutes=2)
    assert post.use(mail.link, PASSWORD).status_code == 404
    ask(post, email)
    assert post.use(post.deliver()[0].link, PASSWORD).status_code == 303


def test_the_answer_and_its_time_do_not_tell_who_has_an_account(post, monkeypatch):
    monkeypatch.setattr(reset, "ANSWER_SECONDS", 0.1)
    known, answers = post.add()["email"], set()
    for email in (known, "x" * len(known.partition("@")[0]) + "@example.edu"):
        began, answer = time.monotonic(), ask(post, email)
        assert time.monotonic() - began >= 0.1
        answers.add((answer.status_code, str(answer.headers), answer.text.replace(email, "")))
    assert len(answers) == 1
    assert ask(post, "instructor@localhost").status_code == 200
    assert [mail.to for mail in post.deliver()] == [known]


def test_a_stranger_can_neither_flood_a_mailbox_nor_spoil_its_link(post):
    email, mails = post.add()["email"], []
    for number in range(8):
        ask_from(post, f"network {number}", email)
        mails += post.deliver()
        post.pass_time(minutes=4)
    assert len(mails) == 2
    assert post.use(mails[0].link, PASSWORD).status_code == 303
    assert post.use(mails[1].link, OTHER).status_code == 404


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
def test_what_one_network_asks_for_is_spread_out_and_never_dropped(post, monkeypatch):
    monkeypatch.setattr(resets, "AT_ONCE_PER_ADDRESS", 2)
    emails = [post.add()["email"] for _ in range(5)]
    for number, email in enumerate(["nobody@example.edu"] * 5 + [emails[0]] * 5 + emails * 2):
        ask_from(post, f"2001:db8::{number}", email)
    assert [mail.to for mail in post.deliver()] == emails[:2]
    ask_from(post, "a phone", emails[4])
    assert [mail.to for mail in post.deliver()] == [emails[4]]
    post.pass_time(seconds=20)
    assert [mail.to for mail in post.deliver()] == emails[2:4]


def test_a_link_that_was_made_and_never_sent_does_not_count_as_mailed(post):
    ask(post, email := post.add()["email"])
    with post.site.service.sessions.begin() as db:
        lost = new_link(db, users.find_account(db, email), "reset")
    [mail] = post.deliver()
    assert lost not in mail.link and credentials.digest_of(lost) in post.site.all_that_is_stored()


def test_a_reset_does_not_follow_an_account_to_another_address(post):
    ask(post, email := post.add()["email"])
    change_address(post, email, moved := f"moved-{email}")
    assert post.deliver() == []
    ask(post, moved)
    [mail] = post.deliver()
    change_address(post, moved, email)
    assert post.use(mail.link, PASSWORD).status_code == 404


def test_whoever_signs_on_is_told_so_and_gets_no_first_password(post, configure):
    without, (with_one, _) = post.add()["email"], in_another_course(post)
    configure(**SIGN_ON)
    ask(post, without), ask(post, with_one)
    told, linked = post.deliver()
    assert told.links == ["http://testserver/sign-in"] and post.live_links(without) == 0
    assert post.use(linked.link, OTHER).status_code == 303
    ask(post, without)
    assert post.deliver() == []


def test_staff_see_nothing_of_it(post):
    ada = post.add()
    pages = ("/api/v1/mail", "/api/v1/log", "/dashboard/people", f"/dashboard/people/{ada['id']}")
    before = [post.instructor.get(page).text for page in pages]
    post.inbox.answers["RCPT"] = "550 Unknown"
    ask(post, ada["email"])
    post.deliver()
    assert post.site.query("SELECT state FROM deliveries") == [("FAILED",)]
    assert [post.instructor.get(page).text for page in pages] == before
    assert post.instructor.post("/api/v1/mail/retry").json() == {"posted": 0}


def test_it_takes_only_an_address_from_our_own_page_while_passwords_are_on(post, configure):
    email = post.add()["email"]
    assert "is not an email address" in ask(post, "ada").text
    assert ask(post, email, Origin="https://elsewhere.example").status_code == 403
    assert post.deliver() == []
    ask(post, email)
    configure(passwords=False)
    assert ask(post, email).status_code == post.site.client().get("/reset").status_code == 404
    assert post.deliver() == []


def test_a_courses_export_has_its_mail_but_no_reset(post):
    post.invite(ada := post.add())
    ask(post, ada["email"])
    assert len(post.deliver()) == 2
    exported = post.instructor.get("/api/v1/course/export.zip").content
    with zipfile.ZipFile(io.BytesIO(exported)) as archive:
        lines = archive.read("tables/deliveries.jsonl").splitlines()
    assert [json.loads(line)["message"] for line in lines] == ["invitation"]
