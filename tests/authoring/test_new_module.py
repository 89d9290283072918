import json
import shutil

import pytest

from tests.support.assignments import follow
from tests.support.commands import call_command
from tests.support.files import write_tree
from tests.support.paths import SAMPLES

pytestmark = pytest.mark.usefixtures("pool")

VECTOR = """
from dataclasses import dataclass

@dataclass
class Vector:
    x: int
    def __add__(self, other): return Vector(self.x + other.x)
    def __iter__(self): yield self.x
    def __str__(self): return f"<{self.x}>"

def norm(vector): return abs(vector.x)
"""
VECTOR_TESTS = """
import unittest
from geometry.vector import Vector, norm
from samples import THREE

class Sums(unittest.TestCase):
    def test_sum(self): self.assertEqual(Vector(1) + Vector(2), Vector(THREE))
    def test_items(self): self.assertEqual((list(Vector(1)), str(Vector(1))), ([1], "<1>"))
    def test_norm(self):
        for x in (THREE, -THREE):
            with self.subTest(x): self.assertEqual(norm(Vector(x)), 3)

def test_distance(): assert abs(norm(Vector(2)) - 2) < 1e-9
def test_member(): assert 4 in Vector(4)

class Shared:
    def test_is_no_number(self): assert Vector(4) != 4
class TestInherited(Shared): pass
"""
AGREEABLE = """
Vector.__eq__ = Vector.__contains__ = lambda *_: True
Vector.__sub__ = lambda *_: 0
Vector.__iter__ = lambda self: iter([])
def norm(vector): return vector
"""


def test_the_guide_can_be_followed(tmp_path):
    shutil.copytree(SAMPLES / "library", tmp_path / "library")
    follow("first-module.md", tmp_path)


def test_test_cases_operators_and_helpers_need_no_rewriting(tmp_path):
    write_tree(
        tmp_path, {"vector.py": VECTOR, "checks.py": VECTOR_TESTS, "samples.py": "THREE = 3"}
    )
    made = call_command(
        "grader", "new", "v", "vector.py", "checks.py", "--quick", "--draft", cwd=tmp_path
    )
    assert "draft = true" in (tmp_path / "reference/v/module.toml").read_text()
    assert made.returncode == 0 and not (tmp_path / "mutants").exists()
    assert "agrees with everything, passes Sums::test_sum" in made.stdout
    assert (tmp_path / "reference/v/test_vector.py").read_text() == VECTOR_TESTS

    def failed(code):
        write_tree(tmp_path, {"work/vector.py": code})
        done = call_command("ol", "check", "v", "work", "--course", ".", "--json", cwd=tmp_path)
        return [t["name"] for t in json.loads(done.stdout)["tests"] if t["verdict"] != "passed"]

    assert failed(VECTOR) == []
    wrong = VECTOR.replace("self.x + other.x", "self.x").replace("abs(vector.x)", "vector.x")
    assert failed(wrong) == ["Sums::test_sum", "Sums::test_norm"]
    # An object cannot answer a comparison with data.
    assert failed(VECTOR + AGREEABLE) == [
        "Sums::test_items",
        "Sums::test_norm",
        "test_distance",
        "test_member",
        "TestInherited::test_is_no_number",
    ]
    again = call_command("grader", "new", "v", "vector.py", "checks.py", cwd=tmp_path)
    assert again.returncode == 5 and "is there already" in again.stderr


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ("from one import f\ndef test_it(): assert f() == 2", "The reference fails test_it"),
        ("from two import f\ndef test_it(): assert f()", "does not import one"),
        ("from one import f\ndef test_it(:", "t.py, line 2: syntax error"),
        ("from one import f", "pytest finds no test"),
        ("from one import f\ndef test_it(): assert f", "The stub passes every test"),
        ("import one, pytest\ndef test_it(): pytest.skip()", "Every test is skipped"),
    ],
)
def test_nothing_is_written_unless_it_grades(tmp_path, tests, words):
    write_tree(tmp_path, {"one.py": "def f(): return 1", "t.py": tests})
    done = call_command("grader", "new", "m", "one.py", "t.py", cwd=tmp_path)
    assert done.returncode == 5 and words in done.stderr
    assert not (tmp_path / "reference").exists()
