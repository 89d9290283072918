import json
import subprocess
import sys

import pytest

from tests.support.commands import call_command, run_command
from tests.support.courses import QR, RV
from tests.support.files import write_tree, zipped
from tests.support.paths import ROOT, SAMPLES, TOY


def ol(*arguments, **options):
    return call_command("ol", *arguments, **options)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["correct"], 0, "PASS M03.3: 24 of 24"),
        (["wrong", "--no-line"], 1, "1. A zero pivot has no sign"),
        (["blocked"], 3, "BLOCKED M03.3 needs M07.0\n"),
        (["blocked/qr.py", "--ref-deps"], 0, "PASS M03.3 (assisted)"),
        (["correct/qr.py"], 0, "PASS M03.3: 24 of 24"),
        (["correct/rv.py"], 2, "There is no qr.py"),
        ([], 2, "NOT_STARTED M03.3"),
        (["."], 4, "could each be qr.py"),
    ],
)
def test_the_exit_code_is_the_status(pool, arguments, code, words):
    done = run_command("ol", "check", "M03.3", *arguments, cwd=SAMPLES)
    assert (done.returncode, done.stderr) == (code, "")
    assert words in done.stdout and "\x1b" not in done.stdout


def test_the_line_follows_the_verdict_and_other_formats_must_ask(pool, tmp_path):
    write_tree(tmp_path, {"base.py": "def split(text):\n    print(text.split())\n"})

    def check(*options):
        done = ol("check", "base", "base.py", "--course", TOY, *options, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (1, "")
        return done.stdout

    verdict, said = check("--no-line"), check()
    assert "Look at" not in verdict
    assert said.removeprefix(verdict).startswith("\nLook at line 2 of base.py: ")
    assert json.loads(check("--json"))["line_to_look_at"] is None
    assert json.loads(check("--json", "--line"))["line_to_look_at"]["line"] == 2


def test_it_works_in_a_students_tree_and_gives_json(pool, tmp_path):
    write_tree(tmp_path, {QR.path: QR.reference, RV.path: RV.reference, ".venv/qr.py": "old"})
    report = json.loads(ol("check", "m03.3", "--json", "--seed", 7, cwd=tmp_path).stdout)
    assert (report["module"], report["status"], report["seed"]) == ("M03.3", "PASS", 7)
    assert {"name", "kinds", "verdict", "message", "seconds", "cases"} <= report["tests"][0].keys()
    assert ol("check", "M03.3", tmp_path / QR.path).returncode == 0


def test_a_zip_is_graded_into_an_output_file(pool, tmp_path):
    write_tree(tmp_path, {"hw.zip": zipped({"hw/qr.py": QR.reference, "hw/rv.py": RV.reference})})
    done = ol("check", "M03.3", "hw.zip", "--json", "--output", "out.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads((tmp_path / "out.json").read_text())["status"] == "PASS"


def test_the_failing_input_can_be_pasted_into_python(pool, tmp_path):
    finding = json.loads(ol("check", "M03.3", SAMPLES / "wrong", "--json").stdout)["findings"][0]
    wrong = (SAMPLES / "wrong/qr.py").read_bytes()
    write_tree(tmp_path, {QR.path: wrong, RV.path: (SAMPLES / "wrong/rv.py").read_bytes()})
    pasted = finding["code"] + "\nprint(abs(Q @ R - A).max())"
    assert run_command("python", "-c", pasted, cwd=tmp_path / "python").stdout == "1.0\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "M99"], "There is no module 'M99'. This course has M07.0, M03.3"),
        (["check"], "Missing argument"),
        (["check", "M03.3", "--frobnicate"], "No such option"),
        (["check", "M03.3", "absent.py"], "Cannot read absent.py"),
        (["check", "M03.3", "--tests", "absent.py"], "Cannot read absent.py"),
        (["check", "M03.3", "--runtime", "bare"], "There is no runtime 'bare'"),
        (["check", "M03.3", "--course", "."], "is no course"),
    ],
)
def test_wrong_usage_exits_with_5_and_names_the_cause(tmp_path, arguments, words):
    done = ol(*arguments, cwd=tmp_path)
    assert done.returncode == 5
    assert words in done.stderr and "Traceback" not in done.stderr


def test_an_output_that_cannot_be_written_exits_with_5(pool, tmp_path):
    done = ol("check", "M03.3", "--output", ".", cwd=tmp_path)
    assert done.returncode == 5 and "Cannot write" in done.stderr


def test_with_no_runtime_nothing_runs(tmp_path):
    write_tree(tmp_path, {"qr.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    done = ol("check", "M03.3", cwd=tmp_path, PATH=tmp_path, GRADER_RUNTIME="auto")
    assert done.returncode == 5
    assert "apt-get install bubblewrap" in done.stderr and "Install Docker" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_a_students_words_cannot_steer_the_terminal(pool, tmp_path):
    write_tree(tmp_path, {"rv.py": r"def normal(*_): print('\x1b[2J[bold]hi[/nope]')"})
    assert "\ufffd[2J[bold]hi[/nope]" in ol("check", "M07.0", cwd=tmp_path).stdout


def test_a_terminal_that_knows_only_ascii_still_gets_the_report(pool, tmp_path):
    write_tree(tmp_path, {"rv.py": "def normal(*_): print('Zoë')"})
    done = run_command("ol", "check", "M07.0", cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert done.returncode == 1 and "Zo\\xeb" in done.stdout


def test_it_imports_no_web_or_database_code():
    code = "import sys, grader.cli.ol, grader.cli.student; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert "grader.grading.engine" in loaded
    assert not loaded & {"fastapi", "sqlalchemy", "dbos", "pydantic", "numpy", "libcst"}


def test_tests_of_any_name_are_scored(pool, tmp_path):
    write_tree(
        tmp_path, {"mine.py": (SAMPLES / "test_qr.py").read_text().partition("def test_gain")[0]}
    )
    done = ol("check", "M03.3", SAMPLES / "correct", "--tests", tmp_path / "mine.py")
    assert "Your tests kill 7 of 8 mutants" in done.stdout and "s08 survived" in done.stdout


def test_a_syntax_error_in_named_tests_has_its_line(pool, tmp_path):
    write_tree(tmp_path, {"mine.py": "\ndef ("})
    done = ol("check", "M03.3", SAMPLES / "correct", "--tests", tmp_path / "mine.py", "--json")
    report = json.loads(done.stdout)
    assert (report["status"], report["file"], report["line"]) == ("INVALID", "test_qr.py", 2)


def test_mutate_shows_the_lines_that_tests_do_not_pin_down(pool, tmp_path):
    tests = """
from _lib.pcg32 import PCG32
from tinyllm.prob.rv import normal
def test_values(): assert abs(normal(PCG32(0), 2)[1] - 0.05487465048869301) < 1e-12
def test_mistaken(): assert False
"""
    write_tree(
        tmp_path,
        {
            "rv.py": (SAMPLES / "correct/rv.py").read_text()
            + "import functools\n@functools.cache\ndef idle(): return 1\n",
            "test_rv.py": tests,
        },
    )
    done = ol("mutate", "M07.0", cwd=tmp_path)
    assert done.returncode == 0 and "test_mistaken was set aside" in done.stdout
    assert "rv.py, line 5, in normal\n  - if n < 0:\n  + if n <= 0:" in done.stdout
    assert "3 * np.pi" not in done.stdout
    assert "idle was passed over, since it has a decorator." in done.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["correct"], 2, "There is no test_qr.py"),
        (["blocked", "--tests", "test_qr.py"], 3, "BLOCKED M03.3 needs M07.0"),
    ],
)
def test_mutate_says_what_it_lacks(pool, arguments, code, words):
    done = ol("mutate", "M03.3", *arguments, cwd=SAMPLES)
    assert done.returncode == code and words in done.stderr
