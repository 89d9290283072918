import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import LimitError, UsageError
from grader.integrations.roster import read_roster
from grader.integrations.roster.encodings import encoding_of
from tests.support.files import as_bytes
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
        "Line 6: d is not an email address.",
        "Line 7: a spreadsheet has rounded the id to 1.2E+11.",
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"Vorname;Nachname\nA;B", "Choose the column"),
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


def awkward(name):
    return (DATA / f"awkward_rosters/{name}.csv").read_bytes()


def people(roster):
    return [
        " ".join(
            filter(None, (each.email.removesuffix("@example.edu"), each.name, each.student_id))
        )
        for each in roster.people
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (awkward("campus_email"), ["anna.rossi@students.example.edu Anna Rossi"]),
        (awkward("student_email_address"), ["anna.rossi Anna Rossi"]),
        (awkward("no_header"), ["ar", "ab"]),
        (awkward("de_moodle"), ["jb Jürgen Beispiel 001"]),
        (awkward("student_hash"), ["ar Anna Rossi 00123"]),
        (awkward("ms_forms"), ["ar Anna Rossi 00123"]),
        (awkward("name_surname"), ["ar Anna Rossi", "ab Anna Bianchi"]),
        (awkward("angle"), ["ar Anna", "bl Bo", "cy Cy"]),
        (awkward("valid_utf8_zero_width"), ["ha Ha Example"]),
        ("Name;Vorname;Mail\nRossi;Anna;ar@example.edu", ["ar Anna Rossi"]),
        ("Name,Surname,Email\nAnna Rossi,Rossi,ar@example.edu", ["ar Anna Rossi"]),
        ("名簿\n氏名,メール\n山田 花子,hy@example.edu", ["hy 山田 花子"]),
        ("Anna Rossi\tar@example.edu\nBo Li\tbl@example.edu", ["ar Anna Rossi", "bl Bo Li"]),
        ("Parent Email,Name,Contact\np@home.org,Anna,ar@example.edu", ["ar Anna"]),
        ("Username,Advisor Email\nar,prof@example.edu", ["ar"]),
        ("Username,Email\nar,\nbl,", ["ar", "bl"]),
        ("ID,Email\n1,ar@example.edu\n3,bl@example.edu", ["ar", "bl"]),
        ("ID,Email\n20417,ar@example.edu", ["ar 20417"]),
        ("Email\ninstructor@localhost\ns@demo.invalid", ["instructor@localhost", "s@demo.invalid"]),
        (
            "LastName,FirstName,ID,SIS Login ID,Section,Lab\n"
            "    Points Possible,,,,,10\n    Mögliche Punkte,,,,,10\nRossi,Anna,501,ar,A,",
            ["ar Anna Rossi"],
        ),
    ],
)
def test_columns_are_found_by_their_cells_and_headers(content, expected):
    roster = read_roster(as_bytes(content), "example.edu")
    assert (people(roster), roster.problems) == (expected, [])


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (awkward("na"), [2, 3, 4, 5]),
        (awkward("unquoted_comma"), [2, 3]),
        ("Name,Email,Section\nSmith, Bob,bs@example.edu,", [2]),
        ("Email,Name\nbs@example.edu,Smith, Bob", [2]),
        ("Name,Username\nAnna,N/A\nBo,none\nCy,-\nDi,d i", [2, 3, 4, 5]),
        ("Email\na@gmail\na..b@example.edu\na@example.edu.\na@b.org c@d.org", [2, 3, 4, 5]),
        ('Email,Name\nar@example.edu,"Anna\nbl@example.edu,Bo', [2]),
    ],
)
def test_an_address_is_never_invented(content, lines):
    roster = read_roster(as_bytes(content), "example.edu")
    assert roster.people == []
    assert [problem.partition(":")[0] for problem in roster.problems] == [
        f"Line {n}" for n in lines
    ]


def test_the_encoding_is_named_and_can_be_chosen():
    guessed = read_roster(awkward("cp1250"))
    assert guessed.encoding == "cp1252" and "Windows-1252" in guessed.notes[0]
    chosen = read_roster(awkward("cp1250"), encoding="Windows-1250")
    assert (chosen.encoding, people(chosen)) == ("cp1250", ["lw Łukasz Wiśniewski", "pz Paweł Żak"])
    assert "cannot be read" in read_roster(awkward("cp1250"), encoding="utf-8").problems[0]
    with pytest.raises(UsageError, match="not one of the encodings"):
        read_roster(b"Email", encoding="punycode")


@given(st.text(st.characters(codec="utf-8", min_codepoint=1)), st.sampled_from(["", "cp1250"]))
def test_valid_utf_8_is_never_read_as_anything_else(text, chosen):
    assert encoding_of(text.encode(), chosen) == "utf-8"


def test_columns_can_be_chosen_by_number_or_header():
    content = "Αριθμός,Όνομα,Χρήστης,Email\n007,Άννα,ar,other@example.org".encode()
    roster = read_roster(
        content, "example.edu", "", {"email": "3", "name": "όνομα", "student_id": "1"}
    )
    assert people(roster) == ["ar Άννα 007"]
    assert roster.columns == {"email": 3, "login": 3, "name": 2, "student_id": 1}
    with pytest.raises(UsageError, match=r"'9' is not one column.* 4 \(Email\)"):
        read_roster(content, chosen={"email": "9"})


def test_a_first_row_that_is_taken_for_a_header_is_quoted():
    roster = read_roster(b"Anna Rossi,anna.example.edu\nBo Li,bo@example.edu")
    assert people(roster) == ["bo Bo Li"] and "Anna Rossi, anna.example.edu" in roster.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        "Name,NetID,Mentor Email\nAnna,ar,prof@example.edu",
        "Name,Personal Email,University Email\nAnna,a@example.org,ar@example.edu",
        "Rituto report\n\nar@example.edu",
    ],
)
def test_the_students_own_address_is_taken(content):
    assert [p.email for p in read_roster(content.encode(), "example.edu").people] == [
        "ar@example.edu"
    ]


def test_cells_as_pandas_and_fixed_width_exports_write_them():
    assert people(read_roster(b"Email,Name,SID\nar@example.edu,Anna\0,123.0")) == ["ar Anna 123"]
    with pytest.raises(UsageError, match="empty"):
        read_roster(b"\n")
