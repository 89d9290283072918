"""What a term leaves behind beyond tests and grades, made through the API."""

from types import SimpleNamespace

from tests.support.toy import set_policy


def ok(response):
    assert response.is_success, response.text
    return response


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
