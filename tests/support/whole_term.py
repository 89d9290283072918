"""What a term leaves behind beyond tests and grades."""

from types import SimpleNamespace

from sqlalchemy import update

from grader.classroom.accounts import handshakes
from grader.classroom.storage.scope import confine, course_id_of, find_offering
from grader.classroom.storage.tables import (
    CourseLink,
    Delivery,
    DeliveryState,
    GradeColumn,
    Identity,
    LinkedMember,
    Message,
    SigningKey,
    User,
    now,
)
from grader.integrations.lti import platforms
from tests.support.toy import set_policy


def ok(response):
    assert response.is_success, response.text
    return response


def link_to_a_platform(site, student, words="Close."):
    """Leaves rows in the tables of LTI and the outbox, none of which calls for a request."""
    with site.sessions().begin() as db:
        confine(db, find_offering(db, site.slug))
        urls = {f"{name}_url": f"https://lms.invalid/{name}" for name in ("auth", "token", "keys")}
        details = {"name": f"Of course {course_id_of(db)}", "client_id": course_id_of(db), **urls}
        platform = platforms.add(db, details | {"issuer": "https://lms.invalid"})
        db.execute(update(SigningKey).values(secret="No key belongs in a kept database."))
        link = CourseLink(platform=platform, context="1", title=words)
        db.add(
            column := GradeColumn(
                link=link, module="words", url="https://lms.invalid/1", label=words
            )
        )
        db.flush()
        user = db.get_one(User, student.id)
        db.add(LinkedMember(link_id=link.id, subject="1", user=user, role=user.role))
        db.add(Identity(account_id=user.account_id, issuer=platform.identity_issuer, subject="1"))
        failed = {"state": DeliveryState.FAILED, "problem": words, "posted_at": now()}
        db.add(Delivery(user=user, message=Message.GRADE, subject="words", **failed))
        handshakes.begin(db, "kept", {})
        return {"link_id": link.id, "column_id": column.id}


def mark_and_talk(site, student, submission, words="Close."):
    """Leaves rows in the tables of marks, requests, teams and Canvas. `words` is in their texts."""
    staff, mate, invited = site.instructor, site.new_client(name=words), site.new_client(name=words)
    module = "/api/v1/modules/base"
    set_policy(site, "base", team_size=3)
    team = {"name": words, "members": [student.email, mate.email]}
    team = ok(staff.post(f"{module}/teams", json=team)).json()
    sent = ok(student.post(f"{module}/team/invitations", json={"email": invited.email})).json()

    items = [{"id": "tidy", "text": words, "percent": 5}]
    ok(staff.put(f"{module}/rubric", json={"items": items}))
    ok(staff.put(f"{module}/marks/shares", json={"markers": [staff.id]}))
    path = f"/api/v1/submissions/{submission}"
    ok(staff.put(f"{path}/marks", json={"items": ["tidy"]}))
    ok(staff.post(f"{path}/comments", json={"text": words, "file": "base.py", "line": 1}))
    ok(staff.post(f"{module}/marks/publish"))
    ok(student.post(f"{path}/request", json={"text": words}))

    canvas = "Student,ID,SIS Login ID,Section,HW1 (55012)\n    Points Possible,,,,40\n"
    canvas += f"Someone,1,{student.email},,"
    form = {"files": {"file": ("grades.csv", canvas)}, "data": {"columns": "base=55012"}}
    ok(staff.post("/api/v1/gradebook/canvas.csv", **form))
    return SimpleNamespace(
        team_id=team["id"],
        invitation_id=sent["sent"][0]["id"],
        comment_id=staff.get(f"{path}/comments").json()[0]["id"],
    )
