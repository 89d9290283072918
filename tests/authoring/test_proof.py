"""What `grader new`, `grader renew` and the audit tell an author."""

import json

import pytest

from grader.course.loading import load_course
from grader.errors import CourseError
from tests.support.commands import call_command
from tests.support.files import write_tree

pytestmark = pytest.mark.usefixtures("pool")


@pytest.fixture
def run(tmp_path):
    return lambda *command: call_command(*command, cwd=tmp_path, GRADER_COURSE=".")


def check(run, path="one.py"):
    return json.loads(run("ol", "check", "m", path, "--json").stdout)


def test_every_test_that_differs_is_named_and_sharing_is_the_way_out(tmp_path, run):
    tests = """import runpy, subprocess, sys
import one
def test_fine(): assert one.f(1) == 1
def test_program():
    subprocess.run([sys.executable, one.__file__], check=True)
def test_text():
    assert runpy.run_path(one.__file__)["f"](1) == 1
"""
    write_tree(tmp_path, {"one.py": "def f(x): return x", "t.py": tests})
    refused = run("grader", "new", "m", "one.py", "t.py", "--quick")
    said = " ".join(refused.stderr.split())
    assert refused.returncode == 5 and not (tmp_path / "reference").exists()
    assert "test_one.py:5: test_program passes under plain pytest, but fails in grading" in said
    assert "test_one.py:7: test_text passes" in said and "test_fine" not in said
    assert "Only a shared test can start a program" in said and "--shared" in said

    made = run("grader", "new", "m", "one.py", "t.py", "--quick", "--shared")
    assert made.returncode == 0 and "test_one.py is shared" in made.stdout
    assert check(run)["status"] == "PASS"


def test_a_mutant_that_passes_only_in_grading_is_named(tmp_path, run):
    tests = """import os, one
def test_value(): assert one.f() == 1
def test_nothing_is_kept():
    one.f()
    assert not hasattr(os, "kept")
"""
    code = "import os\ndef f(keep=False):\n    if keep: os.kept = 1\n    return 1"
    write_tree(tmp_path, {"one.py": code, "t.py": tests})
    made = run("grader", "new", "m", "one.py", "t.py")
    assert "test_one.py:5: test_nothing_is_kept fails under plain pytest, but passes" in made.stdout
    audit = run("grader", "audit", "--json", "--seeds", 1)
    [module] = json.loads(audit.stdout)["modules"]
    [difference] = module["differences"]
    assert (difference["test"], difference["plain"]) == ("test_nothing_is_kept", "fails")
    assert not module["sound"] and difference["mutant"] in {m["id"] for m in module["generated"]}


def test_renewing_finds_generated_tests_and_replaces_only_stale_mutants(tmp_path, run):
    tests = """from one import f, g
def test_g(): assert g(1) == 3
for n in (1,):
    globals()[f"test_f_{n}"] = lambda n=n: None if f(n) == n + 1 else 1 / 0
"""
    write_tree(
        tmp_path, {"one.py": "def f(x): return x + 1\ndef g(x): return x * 3\n", "t.py": tests}
    )
    assert run("grader", "new", "m", "one.py", "t.py").returncode == 0
    assert [test["name"] for test in check(run)["tests"]] == ["test_g", "test_f_1"]
    before = {path.name: path.read_text() for path in (tmp_path / "mutants/m").iterdir()}

    edited = {
        "reference/m/python/one.py": "def f(x): return 1 + x\ndef g(x): return x * 3\n",
        "reference/m/test_one.py": tests.replace("(1,)", "(1, 2)"),
    }
    module = load_course(write_tree(tmp_path, edited)).module("m")
    assert module.stale_mutants and all("x * 3" in before[f"{m.id}.toml"] for m in module.mutants)
    manifest = tmp_path / "reference/m/module.toml"
    manifest.write_text(manifest.read_text() + "[mutation]\nbar = 0.5\n")
    with pytest.raises(CourseError, match="Run `grader renew`"):
        load_course(tmp_path)

    renewed = run("grader", "renew", "m")
    assert renewed.returncode == 0 and all(m.id not in renewed.stdout for m in module.mutants)
    after = load_course(tmp_path).module("m")
    assert (after.stale_mutants, len(after.mutants)) == ((), len(before))
    assert [test.name for test in after.tests] == ["test_g", "test_f_1", "test_f_2"]


@pytest.mark.parametrize("tests", ["one.py", "examples.md"])
def test_doctests_become_a_catalog_that_students_cannot_change(tmp_path, run, tests):
    code = 'def f(x):\n    """\n    >>> f(2)\n    4\n    """\n    return x * x\n'
    files = {"one.py": code, "examples.md": "```\n>>> f(2)\n4\n```\n"}
    write_tree(tmp_path, files | {"work/one.py": code.replace("4", "2").replace("x * x", "x")})
    assert run("grader", "new", "m", "one.py", tests, "--quick").returncode == 0
    assert check(run)["status"] == "PASS"
    assert "Expected:\n    4\nGot:\n    2" in check(run, "work")["tests"][0]["message"]


def test_public_code_comes_along_and_a_stub_may_hold_what_is_tested(tmp_path, run):
    files = {
        "_lib/dice.py": "class Die:\n    def roll(self): return 3",
        "one.py": 'def roll(die):\n    """Rolls."""\n    return die.roll()',
        "t.py": "import one, _lib.dice\ndef test_it(): assert one.roll.__doc__",
    }
    write_tree(tmp_path, files)
    made = run("grader", "new", "m", "one.py", "t.py", "--quick")
    assert made.returncode == 0 and "The stub passes every test" in made.stdout
    assert (tmp_path / "reference/_lib/dice.py").exists()
