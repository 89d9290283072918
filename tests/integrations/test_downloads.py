import pytest

from grader.errors import InvalidSubmissionError, UsageError
from grader.integrations.downloads import open_download
from tests.support.commands import call_command
from tests.support.files import write_tree, zipped
from tests.support.paths import TOY
from tests.support.toy import BASE, COURSE

METADATA = """---
submission_11:
  :submitters:
  - :name: Zoë Müller
    :sid: '00123'
    :email: zoe@example.edu
  - :name: Sam O'Neil
    :sid: 00456
  :created_at: 2026-03-01 10:00:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    tests: []
"""


DOWNLOADS = {
    "Canvas": (
        {
            "doejane_LATE_1234_98765_base-1.py": BASE,
            "doejane_LATE_1234_98766_notes_1_2_3.py": "",
            "van_dammej_77_98767_base (2).py": BASE,
            "müllerzoë_late_5_text.html": "",
            "anon_a1B2c_98768_hw.zip": "",
            "LATE_anon_zz9_98769_base.py": BASE,
            "mal_LATE_2_11_x_77_assignsubmission_file_base.py": BASE,
            "bob_3_12_results.csv": "",
        },
        {
            ("doejane", "1234", True): ["base-1.py", "notes_1_2_3.py"],
            ("van_dammej", "77", False): ["base (2).py"],
            ("müllerzoë", "5", True): ["müllerzoë_late_5_text.html"],
            ("a1B2c", "a1B2c", False): ["hw.zip"],
            ("zz9", "zz9", True): ["base.py"],
            ("mal", "2", True): ["x_77_assignsubmission_file_base.py"],
            ("bob", "3", False): ["results.csv"],
        },
    ),
    "Moodle": (
        {
            "Jane Doe_31_assignsubmission_file/base.py": BASE,
            "Jane Doe_31_assignsubmission_onlinetext/onlinetext.html": "",
            "Jane Doe_32_assignsubmission_file_/sub/base.py": BASE,
            "Participant_33_assignsubmission_file_my_base.py": BASE,
        },
        {
            ("Jane Doe", "31", False): ["base.py", "onlinetext.html"],
            ("Jane Doe", "32", False): ["sub/base.py"],
            ("Participant", "33", False): ["my_base.py"],
        },
    ),
    "Gradescope": (
        {
            "assignment_9_export/submission_metadata.yml": METADATA,
            "assignment_9_export/submission_11/base.py": BASE,
            "assignment_9_export/submission_12/base.py": BASE,
        },
        {
            ("Zoë Müller & Sam O'Neil", "00123 & 00456", False): ["base.py"],
            ("submission_12", "", False): ["base.py"],
        },
    ),
    "Canvas, groups": (
        {
            "team_3_200_70_base.py": BASE,
            "team_4_201_71_base.py": BASE,
            "team_4_201_72_notes.py": "",
            "lab_1_2_LATE_202_73_base.py": BASE,
            "ada_203_74_1_base.py": BASE,
            "cy_205_76_base.py": BASE,
            "bo_204_75_203_76_base.py": BASE,
        },
        {
            ("team_3", "200", False): ["base.py"],
            ("team_4", "201", False): ["base.py", "notes.py"],
            ("lab_1_2", "202", True): ["base.py"],
            ("ada", "203", False): ["1_base.py"],
            ("cy", "205", False): ["base.py"],
            ("bo", "204", False): ["203_76_base.py"],
        },
    ),
    "Canvas, one group": ({"team_3_200_70_base.py": BASE}, {("team_3", "200", False): ["base.py"]}),
    "Canvas, in sections": (
        {"A/ada_1_10_base.py": BASE, "A/bo_2_11_base.py": BASE, "B/cy_3_12_base.py": BASE},
        {(name, key, False): ["base.py"] for name, key in [("ada", "1"), ("bo", "2"), ("cy", "3")]},
    ),
    "Moodle, groups": (
        {
            "Default group_assignsubmission_file/base.py": BASE,
            "Default group__assignsubmission_onlinetext/onlinetext.html": "",
            "Team 3_7_assignsubmission_file/base.py": BASE,
        },
        {
            ("Default group", "", False): ["base.py", "onlinetext.html"],
            ("Team 3", "7", False): ["base.py"],
        },
    ),
    "Gradescope, flat": (
        {
            "submission_metadata.yml": METADATA + "12.py: {':submitters': [{':name': Bo}]}",
            "submission_11.py": BASE,
            "submission_11_notes.py": "",
            "12.py": BASE,
        },
        {
            ("Zoë Müller & Sam O'Neil", "00123 & 00456", False): ["notes.py", "submission_11.py"],
            ("Bo", "", False): ["12.py"],
        },
    ),
    "Blackboard": (
        {
            "Lab_3_1_ar123_attempt_2027-01-15-20-11-02_base.py": BASE,
            "Lab_3_1_ar123_attempt_2027-01-15-20-11-02.txt": "Name: Anna Rossi (ar123)\r\n",
            "Lab_3_1_ar123_attempt_2027-01-14-08-00-00_old.py": "",
            "Lab_3_1_ar123_attempt_2027-01-16-08-00-00.txt": "",
            "Lab_3_1_b_li_attempt_2027-01-15-20-11-02_x_attempt_2027-02-01-00-00-00_base.py": BASE,
            "Lab_3_1_cy_attempt_2027-01-15-20-11-02.txt": "",
        },
        {
            ("Anna Rossi", "ar123", False): ["base.py"],
            ("b_li", "b_li", False): ["x_attempt_2027-02-01-00-00-00_base.py"],
            ("cy", "cy", False): [],
        },
    ),
    "Brightspace": (
        {
            "index.html": "",
            "501-77 - Anna Rossi - Jan 15, 2027 1211 PM/old.py": "",
            "501-77 - Anna Rossi - Jan 15, 2027 111 PM/base.py": BASE,
            "501-77 - Anna Rossi - Dec 31, 2026 1159 PM/older.py": "",
            "501-77 - Anna Rossi - Feb 1, 2027 900 AM/report.pdf": "",
            "502-77 - Anna Rossi - 15 January 2027 20_11 - my - base.py": BASE,
        },
        {
            ("Anna Rossi", "501", False): ["base.py", "report.pdf"],
            ("Anna Rossi", "502", False): ["my - base.py"],
        },
    ),
    "sections": (
        {"Section A/ada/base.py": BASE, "Section A/bo.py": BASE, "Section B/cy/base.py": BASE},
        {
            ("ada", "", False): ["base.py"],
            ("bo", "", False): ["bo.py"],
            ("cy", "", False): ["base.py"],
        },
    ),
    "the same file name in each folder": (
        {"grades.csv": "", "hw/ada/lab_3_1_base.py": BASE, "hw/bo/lab_3_1_base.py": BASE},
        {("ada", "", False): ["lab_3_1_base.py"], ("bo", "", False): ["lab_3_1_base.py"]},
    ),
    "by hand": (
        {
            "hw1/ada/python/toy/base.py": BASE,
            "hw1/bo.py": BASE,
            "hw1/cy.lee.zip": "",
            "hw1/roster.csv": "",
            "hw1/.DS_Store": "",
            "__MACOSX/hw1/._bo.py": "",
        },
        {
            ("ada", "", False): ["python/toy/base.py"],
            ("bo", "", False): ["bo.py"],
            ("cy.lee", "", False): ["cy.lee.zip"],
        },
    ),
    "beside the stub": (
        {"hw/base.py": "", "hw/ada/base.py": BASE},
        {("ada", "", False): ["base.py"], ("base", "", False): ["base.py"]},
    ),
    "one student": ({"ada/python/toy/base.py": BASE}, {("ada", "", False): ["python/toy/base.py"]}),
}


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_files_go_to_those_who_sent_them(tmp_path, system, as_zip):
    files, expected = DOWNLOADS[system]
    write_tree(tmp_path, {"all.zip": zipped(files)} if as_zip else files)
    with open_download(tmp_path / ("all.zip" * as_zip), COURSE.module("base")) as download:
        assert expected == {
            (h.sender.name, h.sender.id, h.sender.late): sorted(file.name for file in h.files())
            for h in download.hand_ins
        }


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("text", "neither a folder nor a whole zip"),
        (zipped({}), "There are no submissions"),
        (zipped({"submission_metadata.yml": "[", "a/b": ""}), "not as Gradescope writes it"),
    ],
    ids=["no zip", "empty", "bad metadata"],
)
def test_a_download_that_cannot_be_read_is_named(tmp_path, content, words):
    write_tree(tmp_path, {"all.zip": content})
    done = call_command("grader", "batch", "base", "all.zip", "--course", TOY, cwd=tmp_path)
    assert done.returncode == 5 and words in done.stderr


@pytest.fixture
def sort_out(tmp_path):
    def opened(files, layout="auto"):
        named = files if isinstance(files, dict) else dict.fromkeys(files, BASE)
        write_tree(tmp_path, {"all.zip": zipped(named)})
        with open_download(tmp_path / "all.zip", COURSE.module("base"), layout) as download:
            return download

    return opened


def senders(download):
    return [str(hand_in.sender) for hand_in in download.hand_ins]


@pytest.mark.parametrize(
    ("files", "layout", "expected"),
    [
        ("lab_3_1001_anna.py lab_3_1002_bo.py", "plain", ["lab_3_1001_anna", "lab_3_1002_bo"]),
        ("lab_3_1001_base.py lab_3_1002_base.py", "canvas", ["lab (3)"]),
        ("al_2027_01_base.py bo_2027_01_base.py", "plain", ["al_2027_01_base", "bo_2027_01_base"]),
        ("al_1_10_base.py al_1_11_test_base.py bo.py", "canvas", ["al (1)", "bo"]),
        ("Mon/al.py Mon/bo.py Tue/al.zip Tue/cy.py", "sections", ["al", "al", "bo", "cy"]),
        ("al/1/base.py al/2/base.py bo/x/base.py bo/y/base.py", "plain", ["al", "bo"]),
    ],
)
def test_a_layout_that_is_not_clear_is_refused_until_it_is_given(sort_out, files, layout, expected):
    with pytest.raises(UsageError, match=f"The layout is not clear: .*--layout {layout}"):
        sort_out(files.split())
    assert senders(sort_out(files.split(), layout)) == expected


def test_a_layout_that_is_given_must_fit(sort_out):
    with pytest.raises(UsageError, match="No name here is as Moodle writes it"):
        sort_out(["ada_1_10_base.py"], "moodle")


CLASSES = {
    "canvas": ("ada_1_10_base.py", "mal_2_{n}_{name}"),
    "moodle": ("Ada_1_assignsubmission_file_base.py", "Mal_2_assignsubmission_file_{name}"),
    "blackboard": (
        "Lab_ada_attempt_2027-01-15-20-11-02_base.py",
        "Lab_mal_attempt_2027-01-15-20-11-02_{name}",
    ),
    "brightspace": (
        "1-9 - Ada - Jan 15, 2027 811 PM - base.py",
        "2-9 - Mal - Jan 15, 2027 811 PM - {name}",
    ),
    "plain": ("ada/base.py", "mal/{name}"),
}
ODD_NAMES = [
    "1_10_base.py",
    "x_1_assignsubmission_file_base.py",
    "ada_attempt_2027-02-15-20-11-02_base.py",
    "1-9 - Ada - Jan 16, 2027 811 PM - base.py",
    "submission_metadata.yml",
    "a/base.py",
    "b\\base.py",
    "text.html",
    "1_" * 20_000 + ".py" * 5000,
]


@pytest.mark.parametrize("layout", CLASSES)
def test_a_students_file_names_change_neither_the_layout_nor_the_rows(sort_out, layout):
    honest, form = CLASSES[layout]
    usual = senders(sort_out([honest, form.format(n=11, name="base.py")]))
    for names in (ODD_NAMES, *([name] for name in ODD_NAMES)):
        download = sort_out([honest, *(form.format(n=n, name=x) for n, x in enumerate(names, 11))])
        assert (download.layout, senders(download)) == (layout, usual), names[0][:50]
        assert [entry.parts for entry in download.hand_ins[0].entries] == [("base.py",)]


@pytest.mark.parametrize("name", [*ODD_NAMES[:5], "base.py", "readme.py"])
def test_one_loose_file_does_not_change_a_plain_folder(sort_out, name):
    download = sort_out(["hw/ada.py", "hw/bo.py", f"hw/{name}"])
    assert download.layout == "plain" and {"ada", "bo"} <= set(senders(download))
    assert len(download.hand_ins) == 2 + name.endswith(".py")


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ("team_3_200_70_base.py", "is taken as from team_3 (200), and not from team (3)."),
        ("al_1_10_base.py bo_2_11_base.py cy.py", "so each has its own row: cy.py."),
        ("al_1_10_base.py rubric.pdf", "Left out, as nobody's: rubric.pdf."),
        ("al_1_10_base.py lab_3_11_bo.py lab_3_12_cy.py", "lab (3) sent bo.py and cy.py."),
        ("al_base.py al_test_base.py bo.py", "al_base and al_test_base are graded apart."),
        ("Mon/al/base.py Mon/bo/base.py cy/base.py", "Mon is taken as one student"),
        ("submission_1/base.py", "No submission_metadata.yml says who sent submission_1."),
        (
            "L_al_attempt_2027-01-15-20-11-02_base.py L_al_attempt_2027-01-16-20-11-02_base.py",
            "al has 2 attempts. The latest solution is graded: 2027-01-16-20-11-02.",
        ),
    ],
)
def test_what_could_be_read_another_way_is_said(sort_out, files, note):
    (said,) = sort_out(files.split()).notes
    assert note in said


def test_attempts_whose_order_is_unknown_are_not_graded_by_chance(sort_out):
    times = ("15 janv. 2027 2011", "2 févr. 2027 0900")
    (hand_in,) = sort_out([f"1-9 - Ada - {time}/base.py" for time in times]).hand_ins
    with pytest.raises(InvalidSubmissionError, match=r"latest of the attempts .* cannot be told"):
        hand_in.files()


def test_gradescopes_names_may_be_aliases_or_binary(sort_out):
    metadata = """
submission_1:
  :history:
  - :submitters: &1
    - :name: !binary Wm/Dqw==
      :sid: ~
  :submitters: *1
"""
    download = sort_out({"submission_metadata.yml": metadata, "submission_1/base.py": BASE})
    assert senders(download) == ["Zoë"]


@pytest.mark.parametrize("level", ["[", "- "])
def test_deeply_nested_metadata_is_refused_and_crashes_nothing(sort_out, level):
    metadata = METADATA + "  :extra:\n    " + level * 200_000
    with pytest.raises(UsageError, match=r"nested more than 500 deep|maximum nesting depth"):
        sort_out({"submission_metadata.yml": metadata, "submission_11/base.py": BASE})


def test_a_file_that_was_forgotten_joins_the_latest_solution(sort_out):
    sent = {"809 PM/base.py": "1", "811 PM/final.py": BASE, "812 PM/util.py": "def size(): 1"}
    download = sort_out({f"1-9 - Ada - Jan 15, 2027 {name}": code for name, code in sent.items()})
    assert [entry.parts[0] for entry in download.hand_ins[0].entries] == ["final.py", "util.py"]
    assert "After it came util.py." in download.notes[0]


@pytest.mark.parametrize(
    "names",
    [
        "lab_3_1001_anna.py lab_3_1002_base.py lab_3_1003_cy.py",
        "Mon/anna/base.py Mon/bo/base.py Tue/cy/base.py",
        "anna/base.py bo/base.py cy/base.py late/di/base.py late/ed/base.py",
    ],
)
def test_several_students_are_not_merged(sort_out, names):
    with pytest.raises(UsageError, match="The layout is not clear"):
        sort_out(dict.fromkeys(names.split(), BASE))
