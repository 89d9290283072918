import html
import re
from types import SimpleNamespace

import pytest

from grader.errors import UsageError
from grader.integrations.canvas.choosing import guess
from grader.integrations.canvas.reading import Assignment, read_gradebook
from tests.support.gradebooks import give, rows_of, set_rules
from tests.support.server import assert_problem
from tests.support.toy import ago, set_policy

EXPORTED = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW1 (55012),Words (7),Quiz (8),Current Score
,,,,,Manual Posting,,,
    Points Possible,,,,,40.00,10.00,5.00,(read only)
"Müller, Zoë",501,00123,zoe,A,30.00,9.00,1.00,90.00
"O'Neil, Sam",502,456,sam,A,-2.00,,2.00,
"Ex, Eve",503,,eve@example.org,A,EX,N/A,,
"Stranger, Al",504,9999,al,A,12.00,,,
"Student, Test",999,,5f2b1c,A,,,,
"""


@pytest.fixture
def room(room):
    zoe = room.new_client(name="Zoë Müller", canvas_id="501")
    room.new_client(name="Sam O'Neil", student_id="00456")
    eve = room.new_client(name="Eve Ex", login="Eve@example.org")
    room.new_client(name="Al Stranger")
    give(room, zoe, "base", 91.666)
    give(room, eve, "base", 50)
    return room


def send(room, path, text=EXPORTED, **form):
    files = {"file": ("grades.csv", text.encode())}
    return room.instructor.post(f"/api/v1/gradebook/{path}", files=files, data=form)


def choices(room, text=EXPORTED):
    columns = send(room, "canvas/preview", text).json()["columns"]
    return [(each["choice"]["column"], each["choice"]["basis"]) for each in columns]


def test_percentages_go_in_the_chosen_column_and_no_other_grade_is_lost(room):
    assert rows_of(send(room, "canvas.csv", columns=["base=55012"])) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW1 (55012)"],
        ["    Points Possible", "", "", "", "", "40.00"],
        ["Müller, Zoë", "501", "00123", "zoe", "A", "91.67%"],
        ["O'Neil, Sam", "502", "456", "sam", "A", "-2.00"],
        ["Ex, Eve", "503", "", "eve@example.org", "A", "EX"],
    ]
    assert "base as HW1 (55012)" in room.instructor.get("/api/v1/log").json()[0]["action"]
    preview = send(room, "canvas/preview", columns=["base=55012"]).json()
    assert preview["only_in_canvas"] == ["Stranger, Al (line 7, ID 504)"]
    assert [name[:11] for name in preview["only_here"]] == ["Al Stranger"]
    base = preview["columns"][0]
    assert base["replaced"] == [
        {"student": "Müller, Zoë", "old": "30.00", "new": "91.67%", "new_points": 36.67}
    ]
    assert (base["grades"], base["kept"], base["excused"]) == (1, 2, ["Ex, Eve"])
    again = send(room, "canvas/preview", EXPORTED.replace("30.00", '"36,67"')).json()
    assert again["columns"][0]["replaced"] == []


def test_zeros_and_new_columns_come_only_when_asked_for(room):
    def cells(*columns):
        return [r[5:] for r in rows_of(send(room, "canvas.csv", columns=columns, missing="zero"))]

    assert cells("base=55012", "words=7")[2:] == [["91.67%", "0.00%"], ["0.00%"] * 2, ["EX", "N/A"]]
    set_policy(room, "base", due_at=ago(days=-1), points=25)
    assert cells("base=55012")[3] == ["-2.00"]
    assert cells("base=new") == [["base"], ["25.00"], ["91.67%"], [""], ["50.00%"]]


def test_a_choice_is_remembered_and_a_guess_is_never_exported_unseen(room):
    assert choices(room) == [("", "open"), ("7", "guessed")]
    assert_problem(send(room, "canvas.csv"), 422, "only a guess")
    rows_of(send(room, "canvas.csv", columns=["base=55012"]))
    assert choices(room) == [("55012", "remembered"), ("", "remembered")]
    renamed = EXPORTED.replace("HW1 (", "Homework (")
    assert rows_of(send(room, "canvas.csv", renamed))[0][5:] == ["Homework (55012)"]
    assert choices(room, EXPORTED.replace("55012", "66"))[0] == ("", "open")


def test_what_canvas_would_get_wrong_is_refused(room):
    for columns, old, new, words in [
        (["base=8", "words=8"], "", "", "chosen for 2 modules"),
        (["base=8", "base=7"], "", "", "each module one column"),
        (["base=1"], "", "", "no assignment with the id"),
        (["words=new"], "", "", "take a new words for Words (7)"),
        (["base=8"], "5.00", "0.00", "worth 0 points"),
        (["base=8"], "Quiz", "Final Score", "as a total"),
        (["base="], "", "", "at least one module"),
    ]:
        response = send(room, "canvas.csv", EXPORTED.replace(old, new), columns=columns)
        assert_problem(response, 422, words)
    set_rules(room, "words", is_draft=True)
    assert_problem(send(room, "canvas.csv", columns=["words=7"]), 422, "not released")
    assert len(choices(room)) == 1


def test_a_row_with_two_peoples_ids_gets_neithers_grade(room):
    mixed = EXPORTED.replace("501,00123", "501,456").replace("502,456,sam", "502,,sam")
    preview = send(room, "canvas/preview", mixed).json()
    assert preview["matched"] == 1 and "belongs to Sam" in preview["only_in_canvas"][0]


def test_the_page_carries_the_file_from_preview_to_download(room):
    path, files = "/dashboard/gradebook/canvas", {"file": ("grades.csv", EXPORTED.encode())}
    page = room.instructor.post(f"{path}/preview", files=files).text
    assert "Guessed from its name" in page and "Stranger, Al" in page
    kept = html.unescape(re.search('name="kept" value="(.*?)"', page)[1])
    refused = room.instructor.post(f"{path}.csv", data={"kept": kept, "columns": ["base="]})
    assert refused.status_code == 422 and "Download for Canvas" in refused.text
    done = room.instructor.post(f"{path}.csv", data={"kept": kept, "columns": ["base=8", "words="]})
    assert rows_of(done)[2][5:] == ["91.67%"]


@pytest.mark.parametrize(
    ("modules", "titles", "expected"),
    [
        (["hw1", "hw10"], ["HW 01: Loops", "HW10"], ["HW 01: Loops", "HW10"]),
        (["hw1"], ["HW1 Reflection", "HW1"], ["HW1"]),
        (["hw1"], ["HW1 code", "HW1 essay"], ["?"]),
        (["hw1"], ["HW1", "hw 1"], ["?"]),
        (["hw1", "hw2"], ["HW1 and HW2"], ["?", "?"]),
        (["M03", "M03.3"], ["M03.3"], ["", "M03.3"]),
    ],
)
def test_a_column_is_guessed_only_if_nothing_else_fits(modules, titles, expected):
    modules = [SimpleNamespace(id=key, manifest=SimpleNamespace(title="")) for key in modules]
    found = guess(modules, {title: Assignment("1", title, "") for title in titles})
    assert [each.column or "?" * bool(each.doubt) for each in found.values()] == expected


def _facts(content):
    read = read_gradebook(content)
    return read.assignments, [(s.name, s.canvas_id, s.cells) for s in read.students], read.problems


@pytest.mark.parametrize(
    "content",
    [
        EXPORTED.replace(",", ";").replace("; ", ", ").encode("cp1252"),
        EXPORTED.replace(",", "\t").replace("\t ", ", ").encode("utf-16"),
        ("Autumn term\n\n\n" + EXPORTED.replace("Points Possible", "Mögliche Punkte")).encode(),
        re.sub('"(.*), (.*)"', r"\1,\2", EXPORTED)
        .replace("Student,ID", "LastName,FirstName,ID")
        .replace(",Manual", ",,Manual")
        .replace("Possible,", "Possible,,")
        .encode(),
        re.sub(r"(?m)^(.*),([^,\n]*),([^,\n]*)$", r"\2,\1,\3", EXPORTED).encode(),
        EXPORTED.replace("30.00", "3.000E+01").replace("(7)", "\uff087\uff09").encode(),
    ],
    ids=["semicolons", "unicode text", "translated", "split names", "reordered", "respelt"],
)
def test_the_file_is_read_however_it_was_saved(content):
    assert _facts(content) == _facts(EXPORTED.encode())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (EXPORTED.replace('"Müller, Zoë"', "Müller, Zoë"), "more cells"),
        (EXPORTED.replace("501", "5.01E+13"), "not a whole number"),
        (EXPORTED[: EXPORTED.index("2.00,,2")], "fewer cells"),
        (EXPORTED.replace("30.00,", ""), "fewer cells"),
    ],
    ids=["unquoted", "rounded", "cut off", "slipped"],
)
def test_a_damaged_row_is_named_and_left_out(text, words):
    (problem,) = read_gradebook(text.encode()).problems
    assert words in problem


@pytest.mark.parametrize("text", ["", "Email,Name\na@b.org,Al", EXPORTED.replace("(7)", "(8)")])
def test_another_file_is_refused(text):
    with pytest.raises(UsageError):
        read_gradebook(text.encode())
