import csv
import json

from tests.support.commands import run_command
from tests.support.files import write_tree, zipped
from tests.support.paths import TOY
from tests.support.toy import BASE

WRONG = "def split(text): return []"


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
            "=cmd|x_6_15_base.py": "while True: split = str.split",
            "gus_7_16_base.pdf": "%PDF",
            "hal_8_17_base.py": BASE + b"# damaged",
            "jo_10_20_base.py": "def split(words):\n    return list()",
            "ivy_9_18_base.py": BASE,
            "ivy_9_19_video.mp4": bytes(9 * 2**20),
        },
        compression=0,
    )
    write_tree(tmp_path, {"all.zip": download.replace(b"# damaged", b"# DAMAGED")})
    done = batch(tmp_path, "all.zip")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("3 PASS, 3 FAIL, 4 INVALID.")
    assert done.stdout.endswith("\nLayout: canvas\n")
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
    mistakes = json.loads((tmp_path / "graded/mistakes.json").read_text())
    assert [group["students"] for group in mistakes] == [["bo", "jo"], ["=cmd|x"]]
    assert "split(" in mistakes[0]["code"] and mistakes[0]["actual"] == "[]"
    assert "is not empty" in batch(tmp_path, "all.zip").stderr


def test_a_link_is_not_followed_and_like_names_get_their_own_reports(tmp_path, pool):
    write_tree(tmp_path, {"in/a b/base.py": BASE, "in/A-B/base.py": WRONG, "in/eve/x.txt": ""})
    (tmp_path / "in/eve/base.py").symlink_to(TOY / "reference/base/python/toy/base.py")
    (tmp_path / "in/fay").symlink_to(tmp_path / "in/a b")
    done = batch(tmp_path, "in", "--format", "json", "--layout", "plain")
    assert done.stdout.startswith("1 PASS, 1 FAIL, 2 INVALID.")
    assert "A-B and a b are graded apart" in done.stdout
    reports = sorted(path.name for path in (tmp_path / "graded/reports").iterdir())
    assert reports == ["A-B-2.json", "a-b.json", "eve.json", "fay.json"]
