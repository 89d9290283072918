import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import LimitError, UsageError
from grader.integrations.roster import read_roster
from tests.support.paths import DATA


@pytest.mark.parametrize("path", sorted((DATA / "rosters").iterdir()), ids=lambda path: path.stem)
def test_each_systems_list_gives_the_same_people(path):
    roster = read_roster(path.read_bytes(), domain="@example.edu")
    assert roster.problems == []
    assert [(person.email, person.student_id) for person in roster.people] == [
        ("zoe@example.edu", "00123"),
        ("sam@example.edu", "00456"),
    ]
    assert roster.people[0].name == ("Müller, Zoë" if path.stem == "canvas" else "Zoë Müller")
    assert roster.people[0].canvas_id == ("501" if path.stem == "canvas" else "")


def test_rows_that_cannot_be_used_are_named_by_line():
    rows = [
        "Email,Name,SID",
        "a@b.c,A,1",
        "a@b.c,A,1",
        "a@b.c,B,2",
        ",C,3",
        "d,D,4",
        "e@b.c,E,1.2E+11",
    ]
    roster = read_roster("\n".join(rows).encode())
    assert [person.name for person in roster.people] == ["A"]
    assert roster.problems == [
        "Line 4: a@b.c is also above, with other details.",
        "Line 5: C has no email address.",
        "Line 6: d is not an email address. Give a domain to add to it.",
        "Line 7: a spreadsheet has rounded the id to 1.2E+11.",
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "No column"),
        (b"Vorname;Nachname\nA;B", "header in English"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_file_that_is_no_list_names_the_cause(content, words):
    with pytest.raises(UsageError, match=words):
        read_roster(content)


def test_the_length_of_a_list_is_limited():
    with pytest.raises(LimitError, match="5000"):
        read_roster(b"Email\n" + b"".join(b"s%d@b.c\n" % n for n in range(5001)))


@given(st.binary())
def test_arbitrary_rows_are_people_or_problems(rows):
    try:
        roster = read_roster(b"Email,Name\n" + rows)
    except UsageError:
        return
    assert all("@" in person.email for person in roster.people)
