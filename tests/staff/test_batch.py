import csv

import pytest

from grader.staff.downloads import open_download
from tests.support import TOY, run_command, write_tree, zipped
from tests.web.toy import BASE, COURSE

WRONG = "def split(text): return []"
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
    with open_download(tmp_path / ("all.zip" * as_zip), COURSE.module("base")) as hand_ins:
        assert expected == {
            (h.sender.name, h.sender.id, h.sender.late): sorted(file.name for file in h.files())
            for h in hand_ins
        }


def batch(folder, *arguments):
    return run_command("grader", "batch", "base", *arguments, "--course", TOY, cwd=folder)


def test_one_bad_file_never_stops_the_rest(tmp_path, pool):
    download = zipped(
        {
            "ada_1_10_base.py": BASE,
            "bo_LATE_2_11_base-1.py": WRONG,
            "cy_3_12_hw.zip": zipped({"hw/base.py": BASE}),
            "di_4_13_hw.zip": "not a zip",
            "ed_5_14_base.py": bytes(9 * 2**20),
            "=cmd|x_6_15_base.py": "while True: pass",
            "gus_7_16_base.pdf": "%PDF",
            "hal_8_17_base.py": BASE + b"# damaged",
            "ivy_9_18_base.py": BASE,
            "ivy_9_19_video.mp4": bytes(9 * 2**20),
        },
        compression=0,
    )
    write_tree(tmp_path, {"all.zip": download.replace(b"# damaged", b"# DAMAGED")})
    done = batch(tmp_path, "all.zip")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("3 PASS, 2 FAIL, 4 INVALID.")
    with (tmp_path / "graded/grades.csv").open(encoding="utf-8-sig") as table:
        rows = {row["Student"]: row for row in csv.DictReader(table)}
    assert [rows["ada"][key] for key in ("ID", "Status", "Score")] == ["1", "PASS", "100.00"]
    assert [rows["bo"][key] for key in ("Late", "Status", "Score")] == ["yes", "FAIL", "0.00"]
    causes = {
        "di": "not a zip",
        "ed": "8 MiB",
        "'=cmd|x": "imported",
        "gus": "PDF",
        "hal": "damaged",
    }
    assert all(words in rows[name]["Problem"] for name, words in causes.items())
    for row in rows.values():
        assert (tmp_path / "graded" / row["Report"]).read_text().startswith(row["Status"])
    assert "is not empty" in batch(tmp_path, "all.zip").stderr


def test_a_link_is_not_followed_and_like_names_get_their_own_reports(tmp_path, pool):
    write_tree(tmp_path, {"in/a b/base.py": BASE, "in/A-B/base.py": WRONG, "in/eve/x.txt": ""})
    (tmp_path / "in/eve/base.py").symlink_to(TOY / "reference/base/python/toy/base.py")
    (tmp_path / "in/fay").symlink_to(tmp_path / "in/a b")
    assert batch(tmp_path, "in", "--format", "json").stdout.startswith("1 PASS, 1 FAIL, 2 INVALID.")
    reports = sorted(path.name for path in (tmp_path / "graded/reports").iterdir())
    assert reports == ["A-B-2.json", "a-b.json", "eve.json", "fay.json"]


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
    done = batch(write_tree(tmp_path, {"all.zip": content}), "all.zip")
    assert done.returncode == 5 and words in done.stderr
