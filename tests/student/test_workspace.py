"""`ol` in a student's folder."""

import json
import os
import pty
import signal
import subprocess

import pytest

from tests.support.commands import call_command, run_command
from tests.support.courses import COURSE, QR, RV, copy_course
from tests.support.files import write_tree
from tests.support.paths import BIN, DATA, TOY
from tests.support.processes import descendants, eventually
from tests.support.toy import BASE, WORDS

EIG = COURSE.module("M03.4")


@pytest.fixture
def ol(tmp_path):
    return lambda *arguments, **settings: call_command("ol", *arguments, cwd=tmp_path, **settings)


def states(ol, **settings):
    document = json.loads(ol("status", "--json", **settings).stdout)
    return {row["module"]: row["state"] for row in document["modules"]}


def test_start_suggests_a_check_of_the_same_course(ol):
    said = ol("start", "base", "--course", TOY).stdout
    assert said.endswith(f"ol check base --course {TOY}\n")


def test_start_writes_a_stub_and_never_overwrites(ol, tmp_path):
    assert f"Wrote {RV.path}" in ol("start", RV.id).stdout
    stub = (tmp_path / RV.path).read_text()
    assert "def normal(rng: PCG32, n: int)" in stub and '"""' in stub and "math.log" not in stub
    code = "from tinyllm.prob.rv import normal; normal(None, 1)"
    assert (
        "NotImplementedError" in run_command("python", "-c", code, cwd=tmp_path / "python").stderr
    )

    write_tree(tmp_path, {RV.path: "mine", "python/_lib/pcg32.py": "mine too"})
    assert "left as it is" in ol("start", RV.id).stdout
    assert (tmp_path / RV.path).read_text() == "mine"
    assert (tmp_path / "python/_lib/pcg32.py").read_text() == "mine too"


def test_a_stub_is_told_that_it_is_not_written_yet(pool, ol):
    ol("start", RV.id)
    said = ol("check", RV.id).stdout
    assert "A function is not written yet" in said and "NotImplementedError:" not in said


def test_a_loose_file_finds_its_dependency_in_the_tree_beside_it(pool, ol, tmp_path):
    files = {RV.path: RV.reference, QR.path: QR.mutants[0].source, "qr (1).py": QR.reference}
    write_tree(tmp_path, files)
    assert ol("check", QR.id, "qr (1).py").stdout.startswith("PASS M03.3: 24 of 24")


def test_tests_lists_names_kinds_and_descriptions_but_no_source(ol):
    listed = ol("tests", QR.id).stdout
    assert "test_hand_example  (unit, smoke)\n    The worked example" in listed
    assert "check_qr" not in listed


def test_status_and_diff_follow_the_work(pool, ol, tmp_path):
    def check(code, *arguments):
        write_tree(tmp_path, {RV.path: code} if code else {})
        ol("check", *arguments, "--no-line")

    assert set(states(ol).values()) == {"todo"}
    write_tree(tmp_path, {QR.path: QR.reference, EIG.path: EIG.reference})
    check(None, QR.id)
    assert states(ol)[QR.id] == "blocked"
    check(None, QR.id, "--ref-deps")
    check(RV.mutants[0].source, RV.id)
    assert states(ol).items() >= {RV.id: "failing", QR.id: "stale", EIG.id: "todo"}.items()
    refused = ol("diff", RV.id)
    assert (refused.returncode, refused.stdout) == (5, "") and "after a pass" in refused.stderr

    check(None, QR.id, "--ref-deps")
    assert states(ol)[QR.id] == "assisted"
    assert "MS-P2 still needs an unassisted pass of M07.0, M03.3, M03.4" in ol("status").stdout
    check(RV.reference + b"# mine\n", "--all")
    assert "Milestone MS-P2 is met." in ol("status").stdout
    assert ol("diff", RV.id).stdout.endswith("\n+# mine\n")

    check(None, RV.id, write_tree(tmp_path / ".other", {"rv.py": RV.mutants[0].source}))
    assert states(ol)[RV.id] == "passed"
    changed = copy_course(tmp_path / "course", edits=[("reference/M07.0/brief.md", "idea", "plan")])
    assert states(ol, GRADER_COURSE=changed)[RV.id] == "stale"


def test_all_goes_in_dependency_order_and_exits_with_the_first_cause(pool, ol, tmp_path):
    ol("start", RV.id)
    assert ol("check", "--all").returncode == 2
    write_tree(tmp_path, {RV.path: RV.reference, EIG.path: EIG.reference})
    done = ol("check", "--all")
    assert done.returncode == 3 and done.stdout.startswith("BLOCKED M03.4 needs M03.3\n")
    write_tree(tmp_path, {QR.path: QR.mutants[0].source})
    done = ol("check", "--all", "--json")
    found = [(r["module"], r["status"]) for r in json.loads(done.stdout) if r["tests"]]
    assert found == [(RV.id, "PASS"), (QR.id, "FAIL"), (EIG.id, "BLOCKED")]
    assert done.returncode == 1


def test_solutions_in_other_styles_pass_every_module(pool, ol, tmp_path):
    later = [module for module in COURSE.modules.values() if module not in (RV, QR)]
    files = {m.path: (DATA / "correct" / m.file_name).read_bytes() for m in later}
    write_tree(tmp_path, files | {RV.path: RV.reference, QR.path: QR.reference})
    assert (ol("check", "--all", "--seed", 11).returncode, len(later)) == (0, 4)
    assert set(states(ol).values()) == {"passed"}


def test_watch_checks_again_on_each_save_and_drops_a_check_of_replaced_code(pool, tmp_path):
    def is_looping(pid):
        return os.path.exists(f"/proc/{pid}/cwd/looping") or pool.runtime.name == "docker"

    endless = "def split(text):\n    open('looping', 'w')\n    while True: pass"
    write_tree(tmp_path, {"python/toy/base.py": "def split(text): return []"})
    # A shell's background jobs inherit an ignored SIGINT.
    command = [
        "env",
        "--default-signal=INT",
        BIN / "ol",
        "check",
        "base",
        "--watch",
        "--json",
        "--course",
        TOY,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as watching:
        try:
            statuses = [json.loads(watching.stdout.readline())["status"]]
            for code in ("def split(:", endless, BASE):
                write_tree(tmp_path, {".saving": code})
                (tmp_path / ".saving").rename(tmp_path / "python/toy/base.py")
                if code == endless:
                    eventually(lambda: any(map(is_looping, descendants(watching.pid))))
                else:
                    statuses.append(json.loads(watching.stdout.readline())["status"])
        finally:
            watching.send_signal(signal.SIGINT)
    assert (statuses, watching.returncode) == (["FAIL", "INVALID", "PASS"], 0)


def test_a_course_inside_the_folder_is_not_taken_for_the_students_work(pool, ol, tmp_path):
    copy_course(tmp_path / "course", TOY)
    write_tree(tmp_path, {WORDS.path: WORDS.reference})
    assert ol("check", "base", "--course", "course").returncode == 2


@pytest.mark.parametrize(("settings", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals_that_want_it(pool, tmp_path, settings, coloured):
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"} | settings
    command = [BIN / "ol", "check", "base", "--course", TOY]
    subprocess.run(command, cwd=tmp_path, env=environment, stdout=theirs, check=False)
    assert (b"33m" in os.read(ours, 2**16)) == coloured
    os.close(ours)
    os.close(theirs)


def test_the_shell_completes_commands_and_modules():
    def completed(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": line.count(" ")}
        return run_command("ol", _OL_COMPLETE="complete_bash", **words).stdout.split()

    assert completed("ol sta") == ["start", "status"]
    assert sorted(completed("ol check M03.3-")) == ["M03.3-depth", "M03.3-wy"]
