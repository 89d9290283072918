"""Solutions and catalogs of several files."""

import json

import pytest

from grader.authoring.assignment import gather
from grader.course.loading import course_from
from grader.course.stub import stub
from grader.errors import CourseError, UsageError
from tests.support.assignments import checked, failed, new_module
from tests.support.commands import call_command
from tests.support.courses import one_module
from tests.support.files import write_tree
from tests.support.notebooks import notebook

GEO = {
    "geo/__init__.py": "from .shapes import Square",
    "geo/shapes.py": "from .flat.util import product\nclass Square:\n"
    "    def __init__(self, side): self.side = side\n"
    "    def area(self): return product(self.side, self.side)\n",
    "geo/flat/util.py": "def product(a, b):\n    return a * b\n",
    "geo/solid/util.py": "from geo.units import EDGES\ndef wire(side):\n    return EDGES * side\n",
    "geo/units.py": "EDGES = 12",
}
TESTS = {
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef side(): return 3",
    "tests/test_flat.py": "from geo import Square\ndef test_it(side): assert Square(side).area() == 9",
    "tests/deep/solid_test.py": "from geo.solid.util import wire\ndef test_it(side): assert wire(side) == 36",
}
FLAT, SOLID = "test_flat.py::test_it", "deep/solid_test.py::test_it"


def test_a_package_from_its_folder_to_its_diff(pool, tmp_path):
    made = new_module(tmp_path, GEO | TESTS | {"scratch.py": "1 / 0"}, ".", "tests")
    assert "Students are given, and can read: geo/__init__.py, geo/units.py" in made.stdout, (
        made.stderr
    )
    assert "Grading agrees with plain pytest" in made.stdout

    def ol(*arguments):
        return call_command("ol", *arguments, "--course", tmp_path / "course", cwd=tmp_path / "s")

    (tmp_path / "s").mkdir()
    ol("start", "m")
    python = tmp_path / "s/python"
    assert {p.relative_to(python).as_posix() for p in python.rglob("*.py")} == set(GEO)
    assert "a * b" not in (python / "geo/flat/util.py").read_text()
    assert "todo" in ol("status").stdout

    own_tests = {
        "test_shapes.py": "from geo import Square\ndef test_it(): assert Square(3).area() == 9",
        "test_util.py": "from geo.solid.util import wire\ndef test_it(): assert wire(3) == 36",
    }
    write_tree(
        python, GEO | own_tests | {"geo/flat/util.py": "def product(a, b):\n    return b * a\n"}
    )
    report = json.loads(ol("check", "m", "--json").stdout)
    assert report["status"] == "PASS" and report["mutation"]["score"] == 1
    assert ol("diff", "m").stdout.startswith("--- reference/geo/flat/util.py\n")
    mutants = json.loads(ol("mutate", "m", "--json").stdout)["generated"]
    assert {each["file"] for each in mutants} == {n for n in GEO if "util" in n or "shapes" in n}

    report = checked(tmp_path, GEO | {"geo/flat/util.py": "def product(a, b):\n    return a + []"})
    assert list(failed(report)) == [FLAT] and report["findings"][0]["line"] == 2
    report = checked(tmp_path, {n: code for n, code in GEO.items() if "solid" not in n})
    assert list(failed(report)) == [SOLID] and "graded as empty" in report["notes"][0]
    report = checked(tmp_path, GEO | {"geo/units.py": "EDGES = 0"})
    assert report["status"] == "PASS" and "geo/units.py were not used" in report["notes"][0]

    options = ("--course", tmp_path / "course", "--seeds", 1, "--no-compare", "--format", "stryker")
    audited = json.loads(call_command("grader", "audit", *options).stdout)
    assert len(audited["files"]) == 3 and all(file["mutants"] for file in audited["files"].values())
    assert len(audited["testFiles"]) == 2


def test_modules_may_share_a_name_and_need_one_of_several_files(pool, tmp_path):
    for module, code in (("one", "def f(): return 1"), ("two", "def f(): return 2")):
        tests = f"from solution import f\ndef test_it(): assert f() == {code[-1]}"
        files = {"solution.py": code, "t.py": tests}
        assert new_module(tmp_path, files, *files, "--quick", module=module).returncode == 0
    files = {"a.py": "def a(): return 1", "b.py": "def b(): return 2"}
    tests = {"t.py": "import a, b\ndef test_it(): assert a.a() + b.b() == 3"}
    assert new_module(tmp_path, files | tests, ".", "t.py", "--quick", module="ab").returncode == 0
    later = {"c.py": "from b import b\ndef c(): return b() + 1"}
    beside = files | later | {"t.py": "from c import c\ndef test_it(): assert c() == 3"}
    refused = new_module(tmp_path, beside, "c.py", "t.py", "--quick", module="c")
    assert "gives students b.py, the solution of ab" in refused.stderr
    assert (
        new_module(
            tmp_path, beside, "c.py", "t.py", "--needs", "ab", "--quick", module="c"
        ).returncode
        == 0
    )

    said = call_command("ol", "start", "two", "--course", "course", cwd=tmp_path).stdout
    assert "Wrote python/two/solution.py" in said
    both = {
        "python/one/solution.py": "def f(): return 1",
        "python/two/solution.py": "def f(): return 2",
    }
    assert [checked(tmp_path, both, module=key)["status"] for key in ("one", "two")] == ["PASS"] * 2
    assert (
        "python/solution.py was not graded"
        in checked(tmp_path, both | {"python/solution.py": ""}, module="one")["notes"][0]
    )
    del both["python/two/solution.py"]
    assert checked(tmp_path, both, module="two")["status"] == "NOT_STARTED"
    assert checked(tmp_path, later, module="c")["status"] == "BLOCKED"
    assert checked(tmp_path, later, "--ref-deps", module="c")["status"] == "PASS"
    assert checked(tmp_path, later | files, module="c")["status"] == "PASS"


def test_modules_that_are_graded_together_cannot_share_a_name():
    files = one_module("def f(): pass", "import solution\ndef test_it(): pass").files
    other = {path.replace("/m/", "/n/"): content for path, content in files.items()}
    other["reference/n/module.toml"] += b'needs = ["m"]'
    with pytest.raises(
        CourseError, match=r"m and n are graded together, and each has its own solution\.py"
    ):
        course_from(files | other)


@pytest.mark.parametrize(
    ("files", "solution", "tests", "expected"),
    [
        ({"s.py": "import rates", "rates.py": "import units", "units.py": "", "t.py": "import s, samples", "samples.py": ""}, "s.py", "t.py", "s.py | rates.py units.py | t.py | samples.py |"),
        ({"src/p/a.py": "def f(): pass", "src/p/__init__.py": "", "tests/test_a.py": "from p.a import f"}, "src/p", "tests", "p/a.py | p/__init__.py | test_a.py | |"),
        ({"src/a.py": "def f(): open('data/x.csv')", "data/x.csv": "", "data/y.csv": "", "tests/test_a.py": "import a"}, "src", "tests", "a.py | | test_a.py | | data/x.csv"),
        ({"a.py": "", "tests/__init__.py": "", "tests/aid.py": "", "tests/test_a.py": "import a\nfrom . import aid"}, "a.py", "tests", "a.py | | tests/test_a.py | tests/__init__.py tests/aid.py |"),
        ({"answers.py": "Q1 = 42", "test_a.py": "import answers, test_aid", "test_aid.py": ""}, ".", "test_a.py", "answers.py | | test_a.py | test_aid.py |"),
        ({"a.py": "", "t.py": "import a\nopen('in%d.txt' % 1), open(a.n + '.json')", "in1.txt": "", "b.json": "", "c.txt": ""}, "a.py", "t.py", "a.py | | t.py | | b.json in1.txt"),
    ],
)  # fmt: skip
def test_what_comes_along(tmp_path, files, solution, tests, expected):
    write_tree(tmp_path, files)
    found = gather(tmp_path / solution, tmp_path / tests, ())
    kinds = (found.theirs, found.given, found.tests, found.helpers)
    names = [*([file.name for file in kind] for kind in kinds), sorted(found.data)]
    assert names == [part.split() for part in expected.split("|")]


def test_a_key_that_the_solution_writes_stays_private_and_namesakes_are_refused(tmp_path):
    files = {"a.py": "if __name__ == '__main__': open('key.txt', 'w'), open('own.txt')"}
    write_tree(
        tmp_path, files | {"t/t.py": "import a\nopen('key.txt')", "key.txt": "1", "own.txt": ""}
    )
    assert gather(tmp_path / "a.py", tmp_path / "t/t.py", ()).public == {"own.txt"}
    write_tree(tmp_path, {"t/key.txt": "2"})
    with pytest.raises(UsageError, match=r"would both be key\.txt"):
        gather(tmp_path / "a.py", tmp_path / "t/t.py", ())


def test_given_code_is_the_same_on_both_sides(pool, tmp_path):
    base = """
import enum
Colour = enum.Enum("Colour", "RED GREEN")
class Side(enum.Flag): LEFT = 1; RIGHT = 2
calls = 0
def count():
    global calls
    calls += 1
"""
    tests = """
import base
from game import both, name
def test_name(): assert name(base.Colour.RED) == "red" and base.calls == 1
def test_flags(): assert both() is base.Side.LEFT | base.Side.RIGHT
"""
    game = "from base import *\ndef both(): return Side(3)\ndef name(c): count(); return c.name.lower()"
    made = new_module(
        tmp_path, {"base.py": base, "game.py": game, "t.py": tests}, "game.py", "t.py", "--quick"
    )
    assert made.returncode == 0, made.stderr
    other = game.replace("c.name.lower()", "{Colour.RED: 'red'}[c] if c is Colour.RED else ''")
    assert failed(checked(tmp_path, {"game.py": other})) == {}


def test_the_author_is_told_what_the_stub_passes(pool, tmp_path):
    tests = "from a import *\ndef test_f(): assert f() == 1\ndef test_q(): assert Q == 42"
    made = new_module(
        tmp_path, {"a.py": "Q = 42\ndef f(): return 1", "t.py": tests}, "a.py", "t.py", "--quick"
    )
    assert "What students start from passes test_q." in made.stdout
    assert stub(one_module("Q = 42", tests, "a").modules["m"]) == b"Q = ...\n"


def test_given_code_that_the_solution_registers_with_runs_beside_it(pool, tmp_path):
    frame = (
        "KNOWN = {}\ndef register(f): KNOWN[f.__name__] = f\ndef run(name): return KNOWN[name]()"
    )
    plugin = "from frame import register\n@register\ndef one(): return 1"
    tests = "import frame, plugin\ndef test_it(): assert frame.run('one') == len(frame.KNOWN) == 1"
    files = {"frame.py": frame, "plugin.py": plugin, "t.py": tests}
    made = new_module(tmp_path, files, "plugin.py", "t.py", "--quick")
    assert "could patch them: frame.py" in made.stdout, made.stderr
    assert checked(tmp_path, {"plugin.py": plugin})["status"] == "PASS"
    own = {"plugin.py": plugin.replace("1", "2"), "frame.py": frame.replace("KNOWN[name]()", "1")}
    assert checked(tmp_path, own)["status"] == "FAIL"


def test_what_fails_in_a_references_notebook_is_named(pool, tmp_path):
    files = {
        "lab.ipynb": notebook("x = 1", "y = open('lost.csv')"),
        "t.py": "import lab\ndef test_it(): assert lab.y",
    }
    said = new_module(tmp_path, files, *files).stderr
    assert "lab.ipynb, cell 2, line 1 was skipped. FileNotFoundError" in said
