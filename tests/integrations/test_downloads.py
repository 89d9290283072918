import pytest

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
