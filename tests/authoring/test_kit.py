import ast
import zipfile

import pytest

from grader.authoring.pruning import with_only
from tests.support.assignments import checked, failed, new_module
from tests.support.commands import call_command
from tests.support.notebooks import notebook

SOLUTION = "def scale(x):\n    return x * int(open('factor.txt').read())  # SOLUTION"
TESTS = """
from aid import SECRET_CASES, three
from hw import scale
import hw
def test_shown(): assert scale(three()) == 21
# SECRET: the next one catches a table of answers.
def test_SECRET(): assert [scale(x) for x in SECRET_CASES] == [35]
def test_private(): assert scale(2) == int(open("answer.txt").read())
def test_hidden(): assert scale(1234) == 8638 and hw.gone
"""


def test_a_kit_checks_work_and_holds_no_secret(pool, tmp_path):
    files = {
        "hw.ipynb": notebook(SOLUTION, "gone = 1 # SOLUTION NO PROMPT"),
        "t.py": TESTS,
        "factor.txt": "7",
        "answer.txt": "14",
    }
    files["aid.py"] = "SECRET_CASES = [5]\ndef three(): return 3"
    assert new_module(tmp_path, files, "hw.ipynb", "t.py").returncode == 0
    with (tmp_path / "course/reference/m/module.toml").open("a") as manifest:
        manifest.write('[tests.test_hidden]\nvisibility = "hidden"')

    def export(*arguments):
        return call_command(
            "grader", "export", "kit", "--course", "course", *arguments, cwd=tmp_path
        )

    assert "No test that students may see" in export("--test", "test_hidden").stderr
    done = export("--test", "test_[a-z]*")
    assert "m: test_shown\n" in done.stdout and "test_private is left out" in done.stderr
    with zipfile.ZipFile(tmp_path / "kit.zip") as archive:
        everything = repr({name: archive.read(name) for name in archive.namelist()})
        archive.extractall(tmp_path)
    for secret in ("SECRET", "1234", "x * int", "answer.txt", "mutants", "test_private"):
        assert secret not in everything

    (tmp_path / "own").rename(tmp_path / ".own")
    assert "python/factor.txt" in call_command("ol", "start", "m", cwd=tmp_path).stdout
    assert "FAIL m: 0 of 1" in call_command("ol", "check", "m", cwd=tmp_path).stdout
    report = checked(tmp_path, {"hw.ipynb": notebook(SOLUTION)}, course="kit")
    assert (report["status"], failed(report), report["mutants"]) == ("PASS", {}, [])
    for command in (["diff", "m"], ["check", "m", "--ref-deps"]):
        assert "The kit has no reference" in call_command("ol", *command, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("kept", "gone", "test"),
    [
        ("import pytest\n@pytest.fixture\ndef a(): pass\ndef test_a(a): pass", "@pytest.fixture\ndef b(): pass\ndef test_b(b): pass", "test_a"),
        ("import pytest\n@pytest.fixture(autouse=True)\ndef a(): pass\ndef test_a(): pass", "X = [1]\nX.append(2)\nY = X + X", "test_a"),
        ("class A(TestCase):\n def setUp(self): self.aid()\n def aid(self): pass\n def test_a(self): pass", " def test_b(self): self.secret()\n def secret(self): pass\nclass C(TestCase):\n def test_a(self): pass", "A::test_a"),
        ("class Base:\n def test_a(self): pass\nclass TestA(Base): pass", "def test_a(): pass", "TestA::test_a"),
        ("import pytest\n@pytest.mark.parametrize('xs, expected', [])\ndef test_a(xs, expected): pass", "expected = 1\n@pytest.fixture\ndef xs(): pass\nL = []\nfor i in 1, 2: L.append(i)\ndef setup_hard_case(): pass", "test_a"),
        ("import random\nrandom.seed(0)\nclass Lent:\n def any(self): pass\ndef test_a(): Lent()", "def a(): b()\ndef b(): a()", "test_a"),
        ("def test_a(): pass", "def oracle(n): return oracle(n - 1)\nif __name__ == '__main__': print(oracle(5))", "test_a"),
    ],
)  # fmt: skip
def test_only_what_the_chosen_tests_use_is_kept(kept, gone, test):
    (tree,) = with_only({"t.py": ast.parse(f"{kept}\n{gone}")}, [("t.py", test)]).values()
    assert ast.unparse(tree) == ast.unparse(ast.parse(kept))
