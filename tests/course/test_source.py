"""What is read from the source of a reference and of a catalog."""

import pytest

from grader.course.stub import stub
from tests.support.courses import one_module

REFERENCE = """
import math as m
LEFT, RIGHT = range(2)
ANSWER = 42
class vector: pass
def _helper(): pass
def _tested(): pass
try:
    async def fetch(): return ANSWER
finally:
    pass
if __name__ == "__main__":
    def demo(): pass
"""
A_TEST = "\ndef test_it(): pass"


@pytest.mark.parametrize(
    "catalog",
    [
        "from solution import LEFT, _tested",
        "import solution as s\ns.LEFT, s._tested",
        "from solution import *\nLEFT, _tested",
    ],
)
def test_names_need_not_be_listed(catalog):
    module = one_module(REFERENCE, catalog + A_TEST).modules["m"]
    assert module.manifest.functions == ("LEFT", "vector", "_tested", "fetch")
    assert module.parts[0].interface.variables == ("LEFT",) and b"42" not in stub(module)
    assert "m" in module.parts[0].interface.star and "_helper" not in module.parts[0].interface.star


def test_a_list_limits_what_students_get_but_not_what_is_graded():
    course = one_module(
        REFERENCE, "from solution import ANSWER" + A_TEST, manifest='functions = ["vector"]'
    )
    interface = course.modules["m"].parts[0].interface
    assert (interface.definitions, interface.graded) == (("vector",), ("vector", "ANSWER"))


@pytest.mark.parametrize(
    ("code", "manifest", "threads"),
    [
        ("import math", "", False),
        ("import math", "threads = true", True),
        ("def f():\n    from concurrent import futures", "", True),
        ("pool = __import__('concurrent.futures')", "", True),
        ("async def f(): pass", "", True),
    ],
)
def test_a_module_has_threads_if_it_has_any_use_for_them(code, manifest, threads):
    assert one_module(code, A_TEST, manifest=manifest).modules["m"].catalog.threads is threads


@pytest.mark.parametrize(
    ("test", "reads"),
    [
        ("def test_it(capsys): pass", True),
        ("def test_it(): patch('sys.stdout')", True),
        ("def test_it(): contextlib.redirect_stdout(None)", True),
        ("from doctest import testmod\ndef test_it(): pass", True),
        ("def test_it(): 'Nothing goes to stdout.'  # no doctest", False),
    ],
)
def test_only_a_catalogs_code_says_that_it_reads_prints(test, reads):
    assert one_module("def f(): pass", test).modules["m"].catalog.reads_prints == reads
