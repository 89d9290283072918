import io
import zipfile

import pytest

from grader.classroom.copying import known, pairs
from grader.classroom.storage.tables import EARLIER_TERMS
from tests.support.alike import (
    CUTTER,
    DISGUISED,
    PAGE,
    PATH,
    SCANNER,
    WRONG,
    compare,
    grade_anything,
    names_in,
    results_in,
    student_with,
)
from tests.support.canned import MARKUP
from tests.support.forms import forms_in, words_of
from tests.support.server import assert_problem, submit
from tests.support.toy import BASE, send_base, set_policy
from tests.support.uploads import zipped


@pytest.mark.parametrize("store", ["sqlite"])
def test_a_disguised_copy_is_shown_with_its_lines_and_its_wrong_answer(course):
    staff, ta = course.instructor, course.new_client("ta")
    ada = student_with(course, "Ada", SCANNER + WRONG)
    student_with(course, MARKUP, f"{DISGUISED}{WRONG}# {MARKUP}")
    cy = student_with(course, "Cy Diaz", CUTTER)
    student_with(course, "Di", "def split(text):\n    raise NotImplementedError")
    course.new_client()
    grades, seen = course.query("SELECT * FROM standings"), ada.get("/modules/base").text

    (pair,) = compare(course)
    assert names_in([pair]) == {frozenset(("Ada", MARKUP))} and pair["shares_a_rare_mistake"]
    assert (grades, seen) == (
        course.query("SELECT * FROM standings"),
        ada.get("/modules/base").text,
    )
    full = ta.get(path := f"{PATH}/pairs/{pair['id']}").json()
    ends = {
        full[side]["name"]: max(region["last_line"] for region in full["match"][f"{side}_regions"])
        for side in ("first", "second")
    }
    assert ends == {"Ada": 11, MARKUP: 13}

    page = ta.get(f"{PAGE}/pairs/{pair['id']}")
    file = staff.get(f"{path}/report.html")
    assert file.headers["content-disposition"].startswith("attachment")
    for shown in (page, file):
        assert "Both fail test_split in the same way" in words_of(shown)
        assert words_of(shown).count("(America/Chicago), as the submission of student-") == 2
        assert "of the 10 matching lines are in at most 1 other submission." in words_of(shown)
        assert "<script>" not in shown.text and "Cy Diaz" not in shown.text
    assert "Expected ['a', 'b'] Both give []" in words_of(page)
    assert "it gives [], where ['a', 'b'] is expected" in words_of(file)
    assert "report.html" not in page.text and ta.get(f"{path}/report.html").status_code == 403
    assert [ada.get(each).status_code for each in (path, PATH, PAGE, f"{PATH}/pairs")] == [403] * 4

    send_base(cy, CUTTER)
    tab = ta.get(PAGE)
    assert not forms_in(tab) and "<script>" not in tab.text
    for words in (
        "3 submissions of 4 students were compared",
        "1 student had sent nothing",
        "too short to tell",
        "not compared: 1 submission.",
        "Could not be compared: 1 submission Di It has no code beyond the stub",
    ):
        assert words in words_of(tab)


@pytest.mark.parametrize("store", ["sqlite"])
def test_teammates_own_attempts_and_staff_are_left_out_but_a_first_try_is_not(course, monkeypatch):
    set_policy(course, "base", team_size=2)
    ada, bo = student_with(course, "Ada", SCANNER), course.new_client(name="Bo")
    teams = "/api/v1/modules/base/teams"
    team = course.instructor.post(teams, json={"members": [ada.email, bo.email]}).json()
    send_base(ada, SCANNER + "# together")
    course.instructor.delete(f"{teams}/{team['id']}").raise_for_status()
    send_base(bo, DISGUISED)
    send_base(course.new_client("ta", name="A TA"), SCANNER)
    student_with(course, "Placeholder", SCANNER, email=EARLIER_TERMS)
    cy = student_with(course, "Cy", DISGUISED + WRONG, CUTTER + WRONG, CUTTER)

    found = compare(course)
    assert names_in(found) == {frozenset(("Cy", other)) for other in ("Ada", "Bo", "Ada, Bo")}
    of_cy = {
        (s["submission"], s["attempt"])
        for p in found
        for s in (p["first"], p["second"])
        if s["name"] == "Cy"
    }
    assert of_cy == {(cy.sent[0], "first")}

    monkeypatch.setattr(pairs, "PAGE_SIZE", 2)
    first, second = (course.instructor.get(f"{PATH}/pairs?offset={n}").json() for n in (0, 2))
    assert (first["next_offset"], second["next_offset"]) == (2, None)
    assert first["items"] + second["items"] == found


@pytest.mark.parametrize("store", ["sqlite"])
def test_a_class_of_one_solution_is_announced_and_its_identical_files_take_one_row(course):
    for number in range(8):
        student_with(course, f"S{number}", SCANNER + "# mine" * (number > 3) * number)
    assert sum(pair["is_identical"] for pair in compare(course)) == 6
    tab = course.instructor.get(PAGE)
    assert '"notice wait">Nearly all of the class has one solution: 8 submissions' in tab.text
    assert words_of(tab).count("identical files") == 1
    assert "5 more pairs with the same text" in words_of(tab)
    assert tab.text.count(">Pair ") == 28


@pytest.mark.parametrize("store", ["sqlite"])
def test_anonymous_marking_hides_names_everywhere_but_in_the_committees_file(course):
    set_policy(course, "base", anonymous_marking=True)
    ada = course.new_client(name="Ada Byron")
    submit(ada, {"byrons.py": f"# Ada Byron, {ada.email}\n{SCANNER}"}, "base")
    student_with(course, "Bo Chen", f"# from Ada Byron\n{DISGUISED}")
    submit(course.new_client(name="Cy Diaz"), {"diazs.py": b"\0"}, "base")
    (pair,) = compare(course)

    paths = [PAGE, PATH, f"{PATH}/pairs", *(f"{each}/pairs/{pair['id']}" for each in (PAGE, PATH))]
    for path in paths:
        text = course.instructor.get(path).text.lower()
        assert "submission " in text
        assert not [name for name in ("byron", "chen", "diaz", ada.email) if name in text], path
    assert "from [student]" in text
    file = course.instructor.get(f"{path}/report.html").text
    assert "Bo Chen" in file and "byrons.py" in file


def test_another_course_is_for_its_own_staff_and_takes_its_pairs_along(course):
    old = grade_anything(course.add_course("last-year"))
    zed = student_with(old, "Zed Old", SCANNER + "# last year's words")
    student_with(old, "Yan Old", SCANNER + "# last year's words")
    student_with(course, "Ada", DISGUISED)
    again = student_with(old, "Repeater", CUTTER)
    student_with(course, "Repeater", CUTTER, email=again.email)
    staff, helper = course.instructor, course.new_client("instructor")
    old.new_client("ta", helper.email)
    for slug in ("last-year", "none"):
        refusal = helper.post(PATH, json={"courses": [slug]})
        assert_problem(refusal, 404, "You are not an instructor of another course")
    assert "last-year" not in staff.get(PAGE).text

    there = old.new_client("instructor", staff.email)
    found = compare(course, courses=["last-year"])
    assert names_in(found) == {frozenset(("Ada", name)) for name in ("Zed Old", "Yan Old")}
    assert forms_in(staff.get(PAGE))[PAGE]["courses"] == ["last-year"]
    ours = [f"{each}/pairs/{found[0]['id']}" for each in (PAGE, PATH)]
    assert "last year's words" in words_of(helper.get(ours[0]))
    assert there.get(ours[1]).status_code == 404

    outsider = course.new_client("instructor")
    for path in (*ours, f"{ours[1]}/report.html"):
        assert outsider.get(path).status_code == 404
    assert "Not shown to you: 2 pairs" in words_of(outsider.get(PAGE))
    export = zipfile.ZipFile(io.BytesIO(outsider.get("/api/v1/course/export.zip").content))
    assert len(export.read("tables/alike_pairs.jsonl").splitlines()) == 2
    told = [outsider.get(path).text for path in (PAGE, PATH, f"{PATH}/pairs", "/dashboard/log")]
    told += [export.read(name).decode() for name in export.namelist()]
    assert not [w for w in (" Old", "last-year", "last year") if w in "".join(told)]

    there.post(f"/api/v1/people/{zed.id}/erasure", json={"email": zed.email}).raise_for_status()
    assert zed.sent[0] not in results_in(course)
    assert names_in(staff.get(f"{PATH}/pairs").json()["items"]) == {frozenset(("Ada", "Yan Old"))}
    there.delete("/api/v1/course?confirm=last-year").raise_for_status()
    assert course.query("SELECT count(*) FROM alike_pairs") == [(0,)]
    assert "the work in 1 other course" in words_of(staff.get(PAGE))


def upload(staff, files):
    return staff.post(f"{PATH}/known", files=[("files", each) for each in files.items()])


def test_known_solutions_are_compared_removed_and_copied_to_the_next_term(course, monkeypatch):
    staff = course.instructor
    student_with(course, "Ada", DISGUISED)
    student_with(course, "Bo", CUTTER)
    monkeypatch.setattr(known, "reference_of", lambda *_: known.Code({"base.py": CUTTER}))
    files = {
        "web.zip": zipped({"a/base.py": SCANNER.encode() + b"Good luck!"}),
        "prose.py": b"Not code, this.",
    }
    added = upload(staff, files).json()
    found = {pair["second"]["name"]: pair for pair in compare(course)}
    assert names_in(found.values()) == {
        frozenset(("Ada", "web.zip")),
        frozenset(("Bo", "The reference")),
    }
    assert "could be compared: prose.py" in words_of(staff.get(PAGE))
    assert "were left out: web.zip" in words_of(staff.get(PAGE))
    assert "enumerate" in staff.get(f"{PAGE}/pairs/{found['web.zip']['id']}").text

    with_reference = f"{PATH}/pairs/{found['The reference']['id']}"
    assert staff.get(with_reference).json()["match"]["second_regions"]
    monkeypatch.undo()
    assert_problem(staff.get(with_reference), 409, "The course has changed")

    staff.delete(f"{PATH}/known/{added[0]['id']}").raise_for_status()
    assert staff.get(f"{PATH}/pairs").json()["items"] == [found["The reference"]]
    staff.post("/api/v1/course/copy", json={"slug": "next", "shift_days": 7}).raise_for_status()
    copied = "/api/v1/courses/next/modules/base/similarity"
    assert [each["name"] for each in staff.get(f"{copied}/known").json()] == ["prose.py"]
    assert staff.get(copied).json()["result"] is None


def test_an_upload_that_cannot_serve_is_refused_whole(empty_site, monkeypatch):
    staff = empty_site.instructor
    monkeypatch.setattr(known, "MAX_KNOWN", 2)
    for files, status, words in (
        ({"b.pdf": b"%PDF"}, 422, "b.pdf cannot be read"),
        ({"b.py": b" \n"}, 422, "It is empty"),
        ({"b.py": b"#" * 2**20}, 422, "larger than 512 KiB"),
        ({"b.py": BASE}, 409, "b.py has the same code as a.py"),
        ({"b.py": b"1", "c.py": b"2"}, 409, "can have 2 known solutions"),
        ({f"{n}.py": BASE for n in range(20)}, 413, "at most 20"),
    ):
        assert_problem(upload(staff, {"a.py": BASE} | files), status, words)
    assert staff.get(f"{PATH}/known").json() == []
