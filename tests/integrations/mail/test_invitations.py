import pytest

from grader.classroom.accounts import users
from grader.classroom.accounts.mailboxes import MAX_LINKS
from grader.classroom.storage.tables import Identity
from tests.support.forms import forms_in, words_of
from tests.support.server import assert_problem
from tests.support.speeds import exhaustive

PASSWORD, OTHER = "a long password", "another password"
ISSUER = "https://id.example.edu"
SIGN_ON = {"oidc_issuer": ISSUER, "oidc_domains": ["example.edu"]}


def invite_all(post, **params):
    return post.instructor.post("/api/v1/mail/invitations", params=params).json()


def invited(post, person):
    post.invite(person).raise_for_status()
    [mail] = post.deliver()
    return mail


def change_address(post, old, new):
    for email in (old, new):
        row = {"email": email, "name": "Ada", "student_id": "A12345"}
        post.instructor.post("/api/v1/roster", json={"people": [row]}).raise_for_status()


def in_another_course(post):
    """The address of someone whose password came from that course's instructor."""
    other = post.site.add_course(f"{post.site.slug}-b").instructor
    person = post.add(by=other)
    post.use(other.post(f"/api/v1/people/{person['id']}/link").json()["url"], PASSWORD)
    return person["email"], str(other.base_url)


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
def test_those_who_cannot_sign_in_are_invited_once_an_instructor_asks(post):
    ada, bob = post.add("Lovelace, Ada"), post.add()
    post.add(email=f"{post.site.slug}@placeholder.invalid")
    assert post.deliver() == []
    assert invite_all(post) == {"posted": 2, "invited_before": 0, "without_address": 1}
    assert post.live_links(ada["email"]) == 0
    mails = {mail.to: mail for mail in post.deliver()}
    assert mails.keys() == {ada["email"], bob["email"]}
    mail = mails[ada["email"]]
    assert mail.subject == f"Your invitation to Course {post.site.slug}"
    assert mail.message["To"].addresses[0].display_name == "Lovelace, Ada"
    assert mail.link.rpartition("/")[2] not in post.site.all_that_is_stored()
    assert post.use(mail.link, PASSWORD).headers["location"] == f"{post.site.prefix}/"
    assert post.sign_in(ada["email"], PASSWORD).get("/").status_code == 200
    assert post.use(mail.link, OTHER).status_code == 404
    assert [each["state"] for each in post.listed()] == ["sent", "sent"]


def test_nobody_is_mailed_again_and_again_and_a_reminder_spoils_no_link(post):
    ada = post.add()
    first = invited(post, ada)
    assert_problem(post.invite(ada), 429, "within the last hour")
    assert invite_all(post, remind=True)["posted"] == 0
    post.pass_time(hours=2)
    late = post.add()
    assert invite_all(post) == {"posted": 1, "invited_before": 1, "without_address": 0}
    assert [mail.to for mail in post.deliver()] == [late["email"]]
    assert invite_all(post, remind=True)["posted"] == 1
    assert [mail.to for mail in post.deliver()] == [ada["email"]]
    assert post.use(first.link, PASSWORD).status_code == 303
    post.pass_time(days=15)
    assert invite_all(post)["posted"] == 1  # Its link has expired.


def test_a_link_belongs_to_the_address_that_the_account_has_when_it_is_sent(post):
    ada = post.add()
    post.invite(ada)
    change_address(post, ada["email"], second := f"second-{ada['email']}")
    [mail] = post.deliver()
    assert mail.to == second
    # Or an instructor could keep a link from their own mailbox for another's address.
    change_address(post, second, f"third-{ada['email']}")
    assert post.use(mail.link, PASSWORD).status_code == 404
    page = post.instructor.get(f"/dashboard/people/{ada['id']}")
    assert f"to their former address {second}" in words_of(page)
    assert invite_all(post)["posted"] == 1


def test_a_mailed_link_rests_on_no_instructors_word(post):
    ada, other = post.add(), post.site.add_course(f"{post.site.slug}-b")
    post.add(email=ada["email"], by=other.instructor)
    post.use(invited(post, ada).link, PASSWORD)
    browser = post.sign_in(ada["email"], PASSWORD)
    assert browser.get(f"http://testserver{other.prefix}/").status_code == 200
    post.pass_time(hours=2)
    again = invited(post, ada)
    assert "Sign in as before" in again.text and post.live_links(ada["email"]) == 0
    assert browser.get(again.link).status_code == 200


def test_an_account_in_use_elsewhere_joins_with_its_password_and_loses_nothing(post):
    email, elsewhere = in_another_course(post)
    mail = invited(post, post.add(email=email))
    browser = post.sign_in(email, PASSWORD)
    assert browser.get("/").status_code == 403
    assert "To join" in mail.text and mail.links[1] == "http://testserver/reset"
    assert post.use(mail.link, OTHER).status_code == 400
    assert post.use(mail.link, PASSWORD).status_code == 303
    assert browser.get("/").status_code == browser.get(elsewhere).status_code == 200


def test_an_account_with_only_an_identity_joins_by_its_session_and_keeps_it(post, configure):
    configure(oidc_issuer=ISSUER)
    email, elsewhere = in_another_course(post)
    browser = post.sign_in(email, PASSWORD)
    with post.site.service.sessions.begin() as db:
        (account := users.find_account(db, email)).password_hash = None
        db.add(Identity(account_id=account.id, issuer=ISSUER, subject=email))
    link = invited(post, post.add(email=email)).link
    page = browser.get(link)
    [action] = forms_in(page)
    assert browser.post(f"http://testserver{action}", data=forms_in(page)[action]).is_redirect
    assert browser.get("/").status_code == browser.get(elsewhere).status_code == 200


@pytest.mark.parametrize("passwords", [True, False])
def test_with_sign_on_there_is_no_password_link(post, configure, passwords):
    configure(**SIGN_ON, oidc_name="Campus ID", passwords=passwords)
    mail = invited(post, ada := post.add())
    assert "sign in with Campus ID" in mail.text and post.live_links(ada["email"]) == 0
    assert mail.links == [f"http://testserver{post.site.prefix}/"]


def test_someone_who_would_have_no_way_in_is_refused_by_name(post, configure):
    configure(**SIGN_ON, passwords=False)
    guest = post.add(email=f"{post.site.slug}@example.org")
    assert_problem(post.invite(guest), 409, "no way in")
    invite_all(post)
    assert post.deliver() == []
    [row] = post.listed(state="failed")
    assert f"give {guest['email']} no way in" in row["problem"]
    made_up = post.add(email=f"{post.site.slug}@placeholder.invalid")
    assert_problem(post.invite(made_up), 409, "made-up")


@pytest.mark.parametrize("how", ["drop", "lock out", "erase"])
def test_whoever_is_put_out_gets_no_mail_and_keeps_no_link(post, how):
    early, late = post.add(), post.add()
    link = invited(post, early).link
    post.invite(late)
    for person in (early, late):
        method, path, body = {
            "drop": ("PUT", "role", {"role": "dropped"}),
            "lock out": ("DELETE", "access", None),
            "erase": ("POST", "erasure", {"email": person["email"]}),
        }[how]
        path = f"/api/v1/people/{person['id']}/{path}"
        post.instructor.request(method, path, json=body).raise_for_status()
    assert post.deliver() == []
    assert post.use(link, PASSWORD).status_code == 404


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
def test_a_refusal_is_shown_to_this_courses_staff_who_can_try_again(post):
    ada, bob = post.add(), post.add()
    post.inbox.answers[ada["email"]] = "550 No such <b>user</b>"
    invite_all(post)
    assert [mail.to for mail in post.deliver()] == [bob["email"]]
    assert post.live_links(ada["email"]) == 0
    ta = post.site.new_client("ta")
    for page in ("/dashboard/mail", f"/dashboard/people/{ada['id']}"):
        assert f"{ada['email']}: 550 No such <b>user</b>" in words_of(ta.get(page))
    assert "1 mail could not be sent" in words_of(ta.get("/dashboard/people"))
    assert [row["email"] for row in post.listed(q=bob["email"])] == [bob["email"]]

    post.inbox.answers.clear()
    stranger = post.site.add_course(f"{post.site.slug}-b").instructor
    nothing = {"waiting": 0, "held": 0, "sent": 0, "failed": 0}
    assert stranger.get("/api/v1/mail").json()["counts"] == nothing
    assert stranger.post("/api/v1/mail/retry").json() == {"posted": 0}
    assert post.listed(stranger) == [] and post.invite(ada, stranger).status_code == 404
    assert ta.post("/api/v1/mail/retry").status_code == 403
    assert post.deliver() == []
    assert post.instructor.post("/api/v1/mail/retry").json() == {"posted": 1}
    assert [mail.to for mail in post.deliver()] == [ada["email"]]


def test_a_link_that_the_server_quotes_is_not_stored(post):
    post.inbox.answers["DATA"] = "554 {link} is listed"
    post.invite(post.add())
    post.deliver()
    assert post.listed()[0]["problem"].endswith("/welcome/... is listed")


def test_mail_is_tried_through_an_outage_and_given_up_when_stale(post):
    ada = post.add()
    post.invite(ada)
    for step, answer in (("RCPT", "450 Later"), ("MAIL", "421 Away")):
        post.inbox.answers[step] = answer
        assert post.deliver() == [] and post.live_links(ada["email"]) == 0
        [row] = post.listed(state="waiting")
        assert answer in row["problem"]
        post.pass_time(days=2)
    post.inbox.answers.clear()
    assert post.deliver() == [] and post.live_links(ada["email"]) == 0
    [row] = post.listed(state="failed")
    assert row["problem"].startswith("Given up after 3 days.") and "421 Away" in row["problem"]
    post.instructor.post("/api/v1/mail/retry")
    assert len(post.deliver()) == 1


def test_a_mail_that_had_no_answer_keeps_its_link_and_only_a_few_do(post):
    post.inbox.answers["DATA"] = None
    post.invite(ada := post.add())
    for _ in range(MAX_LINKS + 2):
        [mail] = post.deliver()
        post.pass_time(minutes=11)
    assert post.live_links(ada["email"]) == MAX_LINKS
    assert post.use(mail.link, PASSWORD).status_code == 303


def test_a_site_without_mail_offers_none(site_on):
    site = site_on("sqlite")
    assert_problem(site.instructor.post("/api/v1/mail/invitations"), 409, "sends no mail")
    assert "/mail" not in site.instructor.get("/dashboard/people").text
    assert site.client().get("/reset").status_code == 404
