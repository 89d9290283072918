"""Mail of published marks and of answers."""

import pytest

from grader.classroom.conversations.news import announce_marks
from tests.classroom.marking.conftest import MODULE, Desk, mark, send
from tests.support.speeds import exhaustive
from tests.support.talking import Talk
from tests.support.teams import new_team
from tests.support.toy import ago, set_policy


@pytest.fixture
def desk(post):
    return Desk(post.site)


def publish(desk, step="publish"):
    desk.instructor.post(f"{MODULE}/marks/{step}").raise_for_status()


def marked(desk, **details):
    student = desk.student(**details)
    mark(desk.ann, student.sent, ["no/docs"]).raise_for_status()
    return student


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
def test_publishing_mails_each_owner_of_marked_work_a_link_and_no_grade(post, desk):
    team = new_team(post.site)
    mark(desk.ann, key := send(team[0]), ["no/docs"])
    desk.student(), marked(desk, email=f"{post.site.slug}@placeholder.invalid")
    assert post.deliver() == []
    publish(desk)
    mails = post.deliver()
    assert [mail.to for mail in mails] == [member.email for member in team]
    assert mails[1].subject.endswith(": your marks for base are published")
    assert mails[1].links == [f"http://testserver{post.site.prefix}/submissions/{key}"]
    assert team[1].get(mails[1].link).status_code == 200
    assert "%" not in mails[1].text and "docstring" not in mails[1].text
    publish(desk)
    post.pass_time(hours=1)
    assert post.deliver() == []
    assert len(post.listed()) == 2 and post.listed(desk.ann) == []


def test_ten_quick_edits_after_publication_make_one_mail(post, desk):
    student = marked(desk)
    publish(desk)
    post.deliver()
    for number in range(10):
        mark(desk.ann, student.sent, [1] * (number % 2)).raise_for_status()
        post.pass_time(minutes=1)
        assert post.deliver() == []
    assert "in case more changes follow" in post.instructor.get("/dashboard/mail").text
    post.pass_time(minutes=5)
    [mail] = post.deliver()
    assert mail.subject.endswith("have been updated")


@pytest.mark.parametrize("meanwhile", ["withdrawn", "unmarked", "unreleased", "dropped", "read"])
def test_marks_that_are_no_news_by_then_are_not_mailed(post, desk, meanwhile):
    student, staff = marked(desk), desk.instructor
    publish(desk)
    assert len(post.listed()) == 1
    {
        "withdrawn": lambda: publish(desk, "withdraw"),
        "unmarked": lambda: staff.delete(f"/api/v1/submissions/{student.sent}/marks"),
        "unreleased": lambda: set_policy(post.site, "base", release_at=ago(days=-1)),
        "dropped": lambda: staff.put(f"/api/v1/people/{student.id}/role", json={"role": "dropped"}),
        "read": lambda: student.get(f"/submissions/{student.sent}"),
    }[meanwhile]()
    assert post.deliver() == post.listed() == []


def test_mail_is_posted_in_the_transaction_that_calls_for_it(post, desk):
    marked(desk)
    with post.site.classroom.sessions() as db:
        announce_marks(db, "base")
        assert db.connection().exec_driver_sql("SELECT id FROM deliveries").all()
        db.rollback()
    assert post.listed() == []


@pytest.mark.parametrize("store", ["sqlite", exhaustive("postgresql")])
@pytest.mark.parametrize("how", ["reply", "comment"])
def test_an_answer_is_mailed_to_every_owner_without_its_words(post, how):
    talk = Talk(post.site)
    mate, asked = talk.add_teammate(), talk.ask().json()["id"]
    talk.comment("No answer yet.")
    talk.reply(talk.student, asked)
    assert post.listed() == []
    if how == "reply":
        talk.reply(talk.staff, asked, "You now have 97.")
    else:
        talk.comment("You now have 97.", answers=True)
    mails = post.deliver()
    assert [mail.to for mail in mails] == [talk.student.email, mate.email]
    assert "answered" in mails[1].subject and "You now have" not in mails[1].text
    assert "You now have 97." in mate.get(mails[1].link).text
    assert "An answer" in post.instructor.get("/dashboard/mail").text


@pytest.mark.parametrize("meanwhile", ["deleted", "dropped"])
def test_an_answer_that_is_gone_by_then_is_not_mailed(post, meanwhile):
    talk = Talk(post.site)
    talk.ask(), talk.comment("Unread, and no answer.")
    answer = talk.comment(answers=True)
    assert len(post.listed()) == 1
    if meanwhile == "deleted":
        talk.staff.delete(f"{talk.api}/comments/{answer}").raise_for_status()
    else:
        talk.staff.put(f"/api/v1/people/{talk.student.id}/role", json={"role": "dropped"})
    assert post.deliver() == []
