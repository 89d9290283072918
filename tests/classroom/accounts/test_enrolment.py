import html
import re

import pytest

from grader.classroom.accounts.matching import Listed, match
from grader.classroom.storage.tables import Role, User
from tests.support.paths import DATA

ROSTERS = DATA / "awkward_rosters"


def test_a_roster_changes_nothing_until_it_is_imported(site):
    staff, known = site.instructor, site.new_client("ta")
    roster = f"Email,Name\nenrolled@example.edu,New\n{known.email.upper()},Renamed\n"

    def preview():
        return staff.post("/api/v1/roster/preview", files={"file": roster.encode()}).json()

    first = preview()
    assert first["changes"] == {"enrolled@example.edu": "new", known.email: "updated"}
    assert preview() == first
    assert staff.post("/api/v1/roster", json=first).json() == first["changes"]
    assert set(preview()["changes"].values()) == {"unchanged"}
    assert known.get("/api/v1/me").json().items() >= {"name": "Renamed", "role": "ta"}.items()


def preview_of(site, content, **choices):
    answer = site.instructor.post("/api/v1/roster/preview", files={"file": content}, data=choices)
    return answer.json()


def imported(site, content, **choices):
    preview = preview_of(site, content, **choices)
    assert site.instructor.post("/api/v1/roster", json=preview).json() == preview["changes"]
    return preview


def test_a_changed_login_is_the_same_person(site):
    imported(site, (ROSTERS / "week1.csv").read_bytes(), domain="weeks.edu")
    ((key,),) = site.query("select id from users where email = 'arossi@weeks.edu'")
    link = site.instructor.post(f"/api/v1/people/{key}/link").json()["url"]
    assert site.client().get(link).status_code == 200
    second = imported(site, (ROSTERS / "week2.csv").read_bytes(), domain="weeks.edu")
    assert second["old_addresses"] == {"abianchi@weeks.edu": "arossi@weeks.edu"}
    theirs = site.query("select id, email, login from users where canvas_id = '501'")
    assert theirs == [(key, "abianchi@weeks.edu", "abianchi")]
    assert site.client().get(link).status_code == 404


def test_two_people_can_swap_addresses_and_a_clash_changes_nothing(site):
    one, two = (site.new_client(student_id=key) for key in ("0swap1", "swap2"))
    clash = preview_of(site, f"Email,SID\n{two.email},swap1".encode())
    assert clash["people"] == [] and clash["problems"][0].startswith(f"Line 2: {two.email} has")
    rows = [{"email": "unseen@example.edu"}, {"email": two.email, "student_id": "swap1"}]
    assert site.instructor.post("/api/v1/roster", json={"people": rows}).status_code == 409
    assert not site.query("select id from users where email = 'unseen@example.edu'")

    imported(site, f"Email,SID\n{two.email},swap1\n{one.email},swap2".encode())
    now = one.get("/api/v1/me").json()
    assert (now["email"], now["student_id"]) == (two.email, "0swap1")
    assert two.get("/api/v1/me").json()["email"] == one.email


def test_an_import_checks_new_addresses_itself(site):
    answer = site.instructor.post("/api/v1/roster", json={"people": [{"email": "a,b@example.edu"}]})
    assert answer.status_code == 422 and "not an email address" in answer.text


def test_the_api_names_and_takes_the_column_and_the_encoding(site):
    content = (ROSTERS / "cp1250.csv").read_bytes()
    first = preview_of(site, content)
    assert (first["encoding"], first["headers"]) == ("cp1252", ["Name", "Email"])
    assert first["columns"] == {"name": 1, "email": 2}
    assert preview_of(site, content, encoding="cp1250")["people"][1]["name"] == "Paweł Żak"
    assert preview_of(site, content, email_column="Name")["people"] == []


def hidden(page, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', page.text)[1])


def test_the_page_previews_the_same_file_again_with_other_choices(site):
    content = "Osoba;Konto\nPaweł;pawel".encode("cp1250")
    first = site.instructor.post("/dashboard/roster/preview", files={"file": content})
    assert first.status_code == 422 and "2: Konto" in first.text
    choices = {"encoding": "cp1250", "email_column": 2, "name_column": 1, "domain": "page.edu"}
    again = site.instructor.post(
        "/dashboard/roster/preview", data={"kept": hidden(first, "kept"), **choices}
    )
    site.instructor.post("/dashboard/roster", data={"accepted": hidden(again, "accepted")})
    assert site.query("select name from users where email = 'pawel@page.edu'") == [("Paweł",)]
    assert "damaged" in site.instructor.post("/dashboard/roster/preview", data={"kept": "x"}).text


def test_a_roster_of_4800_rows_is_imported_from_its_page(empty_site):
    site = empty_site
    name = "Maximiliane Alexandra von Hohenberg-Lindqvist " * 3
    rows = (f"large{n}@students.example.edu,{name},Section {n % 9},L{n:09}" for n in range(4800))
    content = "\n".join(["Email,Name,Section,Student ID", *rows]).encode()
    page = site.instructor.post("/dashboard/roster/preview", files={"file": content})
    accepted = hidden(page, "accepted")
    assert len(accepted) > 2**20
    form = {"data": {"accepted": accepted}, "files": {"multipart": b""}}
    assert site.instructor.post("/dashboard/roster", **form).status_code == 303
    assert site.query("select count(*) from users where email like 'large%'") == [(4800,)]


KNOWN = ["ar,Anna Rossi,00123,501", "bl,Bo Li,00456,502", "cy,Cy Ng,1", "ta,Tam Vo,00789"]


def details(row):
    return dict(zip(("email", "name", "student_id", "canvas_id"), row.split(","), strict=False))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["ab,Anna Bianchi,123"], ["ar"]),
        (["zz,Zed Zane,,501"], ["ar"]),
        (["ar,Anna Rossi,00999"], ["ar"]),
        (["ab,Anna Rossi,00123", "ar,Al Reed,00999"], ["ar", "new"]),
        (["bl,Anna Rossi,00123", "bb,Bo Li,00456"], ["ar", "bl"]),
        (["di,Di Fox,1", "cy,Cy Ng,2"], ["new", "cy"]),
        (["cn,Cy Ng,1"], ["cy"]),
        (["co,Cy Orr,1"], ["clash"]),
        (["xx,,1"], ["clash"]),
        (["zz,Zed Zane,00123"], ["clash"]),
        (["ar,Zed Zane,00999"], ["clash"]),
        (["ab,Anna Rossi,00456,501"], ["clash"]),
        (["tv,Tam Vo,00789"], ["clash"]),
        (["di,Di Fox,00999", "ed,Ed Fox,00999"], ["clash", "clash"]),
        (["ab,Anna Rossi,00123", "ar,Anna Rossi,00123"], ["clash", "ar"]),
        (["ab,Anna Rossi,00123", "ar,Anna Rossi"], ["ar", "clash"]),
        (["cy,Bo Li,00456", "bl,Anna Rossi,00123", "ar,Al Reed,00999"], ["clash"] * 3),
    ],
)
def test_people_are_matched_by_id_before_address(rows, expected):
    users = [User(**Listed(**details(row)).model_dump(), role=Role.STUDENT) for row in KNOWN]
    users[-1].role = Role.TA
    people = [Listed(**details(row)) for row in rows]
    found = match(people, users)
    outcomes = {email: user.email if user else "new" for email, user in found.accounts.items()}
    outcomes |= dict.fromkeys(found.clashes, "clash")
    assert [outcomes[person.email] for person in people] == expected
