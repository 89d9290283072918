"""What a failure shows when its catalog is an ordinary pytest file."""

import ast
import contextlib
import io
import sys
import types

import numpy as np
import pytest

from grader.grading.engine import Grader
from grader.grading.hidden_tests import without_tests
from grader.mutation.student_tests import scorer
from grader.reports.plain import summary_text
from grader.sandbox.protocol.messages import INCOMPLETE
from tests.support.courses import one_module
from tests.support.grading import grade
from tests.support.paths import DATA

SOLUTION, WRONG, CATALOG = (
    (DATA / "evidence" / f"{name}.py").read_text() for name in ("solution", "wrong", "catalog")
)
MATRIX = "a = np.array([[1.0, 2.0], [3.0, 4.0]]); gram(a)"
GRAM = "np.array([[5.0, 11.0], [11.0, 25.0]])"
PUSHES = "stack = Stack(); stack.push(1); stack.push(2)"

# For each test: its lines without imports, what came back, and what was expected.
SHOWN = {
    "test_plain": ("double(5)", "7", "10"),
    "test_reversed": ("double(5)", "7", "10"),
    "test_smallest_case": ("double(3)", "5", "6"),
    "test_loop": ("double(4)", "6", "8"),
    "test_results_kept_for_later": ("is_even(2)", "False", "True"),
    "test_helper": ("double(7)", "9", "14"),
    "test_true": ("is_even(6)", "False", "True"),
    "test_all": ("is_even(6)", "False", "True"),
    "test_comprehension": ("[n for n in range(7) if is_even(n)]", "[0, 4]", "[0, 2, 4, 6]"),
    "test_both": ("is_even(10)", "False", "True"),
    "test_derived": ("len(apply(lambda x: x * x, [1, 2, 3]))", "2", "3"),
    "test_bound": ("double(10)", "12", "more than 15"),
    "test_approx": ("mean([1, 2])", "1.0", "about 1.5"),
    "test_isclose": ("mean([1, 2])", "1.0", "about 1.5"),
    "test_distance": ("mean([1, 2])", "1.0", "about 1.5"),
    "test_allclose": (MATRIX, GRAM, "about [[10, 14], [14, 20]]"),
    "test_numpy_testing": (MATRIX, GRAM, "about np.array([[10.0, 14.0], [14.0, 20.0]])"),
    "test_factors": (
        "a = np.array([[1, 2], [3, 4]]); low, high = split(a); low + high",
        "np.array([[2, 2], [3, 8]])",
        "np.array([[1, 2], [3, 4]])",
    ),
    "test_round_trip": ("result = encode('abc'); decode(result)", "'bc'", "'abc'"),
    "test_own_oracle": ("double(5)", "7", ""),
    "test_pytest_fail": ("double(5)", "7", ""),
    "test_crash": ("last([7])", "", "7"),
    "test_crash_within": ("[last([7])]", "", "[7]"),
    "test_raises": ("mean([])", "0.0", "raises ValueError"),
    "test_unchanged": ("items = [1, 1]; unique(items); items", "[1]", "[1, 1]"),
    "test_in_place": ("items = [2, 1]; sort_in_place(items); items", "[2, 1]", "[1, 2]"),
    "test_type": ("pair(1, 2)", "[1, 2]", "(1, 2)"),
    "test_printing": ("area(2, height=3)", "None", "6"),
    "test_nothing": ("half(3)", "None", ""),
    "test_misspelt_function": ("perimeter(1, 2)", "", "6"),
    "test_missing": ("volume(2)", "", "8"),
    "test_module_with_state": ("register('ab'); registered()", "2", "1"),
    "test_enum": ("other(Colour.RED)", "Colour.RED", "Colour.GREEN"),
    "test_object": (f"{PUSHES}; stack.pop()", "1", "2"),
    "test_after_an_error": (
        "stack = Stack(); try: stack.pop(); except IndexError: pass; stack.push(1); stack.push(2); "
        "stack.pop(); stack.items()",
        "[2]",
        "[1]",
    ),
    "test_copy": ("stack = Stack(); items = stack.items(); items.append(5); len(stack)", "1", "0"),
    "test_operator": ("Vector(3) + Vector(1)", "Vector(2)", "Vector(4)"),
    "TestCase::test_equal": ("double(5)", "7", "10"),
    "TestCase::test_object": (f"{PUSHES}; [stack.pop()]", "[1]", "[2]"),
    "TestCase::test_true": ("is_even(2)", "False", "True"),
    "TestCase::test_raises": ("mean([])", "0.0", "raises ValueError"),
    "test_endless": ("countdown(1)", "", "[1]"),
}


def graded(pool, solution, catalog, wrong, manifest=""):
    course = one_module(solution, catalog, manifest=manifest)
    return grade(Grader(course, pool, scorer), {"solution.py": wrong}, "m")


@pytest.fixture(scope="module")
def report(pool):
    return graded(pool, SOLUTION, CATALOG, WRONG, "cpu_seconds = 0.5")


@pytest.fixture(scope="module")
def results(report):
    return {test.name: test for test in report.tests}


def lines_of(failure):
    return "; ".join(filter(None, failure.code.partition("\n\n")[2].split("\n")))


def pasted(code, monkeypatch):
    """What the last line gives in a new Python that has the wrong solution, and what is printed."""
    solution = types.ModuleType("solution")
    exec(WRONG, vars(solution))
    monkeypatch.setitem(sys.modules, "solution", solution)
    monkeypatch.setattr(sys, "stdin", sys.stdin)
    *lines, last = ast.parse(code).body
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(ast.unparse(lines), names := {})
        return eval(ast.unparse(last), names), names, printed


def test_each_style_of_check_shows_the_call_its_result_and_what_was_expected(results):
    assert {
        n: (lines_of(results[n]), results[n].actual, results[n].expected) for n in SHOWN
    } == SHOWN


def test_the_lines_give_that_result_when_they_are_pasted(results, monkeypatch):
    for name in [name for name, (_, actual, _) in SHOWN.items() if actual]:
        result, names, _ = pasted(results[name].code, monkeypatch)
        np.testing.assert_equal(result, eval(results[name].actual, names), err_msg=name)


def test_what_the_test_types_is_part_of_the_lines(results, monkeypatch):
    for name, expected in [("test_dialogue", "Hello Ann\n"), ("test_patched_input", "Hello Bo\n")]:
        assert pasted(results[name].code, monkeypatch)[2].getvalue() == expected
        assert results[name].message.startswith(f"greet() prints {expected!r}, and the test")


def test_the_slips_of_every_course_are_named(report):
    titles = {finding.tests[0]: finding.title for finding in report.findings if finding.slip}
    assert titles == {
        "test_printing": "area prints its result, and does not return it",
        "test_nothing": "half returns nothing",
        "test_misspelt_function": "A name seems to be misspelt",
        "test_misspelt_variable": "A name seems to be misspelt",
        "test_missing": "volume is missing",
        "test_unchanged": "unique changes its argument",
        "test_type": "pair gives a value of the wrong type",
        "test_raises": "mean does not raise the error that it should",
    }


def test_a_misspelling_is_told_the_name_that_is_like_it(results):
    assert results["test_misspelt_function"].message.endswith("a name like it: perimiter.")
    assert results["test_misspelt_variable"].message.endswith("a name like it: result.")
    assert results["test_missing"].message == "AttributeError: solution.py has no volume"


def test_one_cause_is_one_finding_with_its_smallest_input(report):
    first = report.findings[0]
    assert (first.title, len(first.tests)) == ("double gives a wrong result", 10)
    assert first.message == "double(5) gives 7, and the test expects 10."
    assert first.description == "Twice as much."


def test_a_crash_and_a_timeout_have_the_students_line(results):
    lines = WRONG.split("\n")
    assert lines[results["test_crash"].line - 1].strip() == "return items[len(items)]"
    assert lines[results["test_endless"].line - 1].strip() in ("while n != 0:", "n -= 2")
    assert (results["test_crash"].raised, results["test_endless"].verdict) == (
        "IndexError",
        "timeout",
    )


def test_the_authors_words_come_first(results):
    for name in ("test_with_words", "TestCase::test_equal"):
        assert results[name].message.split("\n")[0] == "five twice is ten"
    assert results["test_pytest_fail"].message == "not doubled"


def test_matrices_and_long_texts_are_drawn(results):
    drawn = {matrix.role: matrix.rows for matrix in results["test_numpy_testing"].matrices}
    assert drawn == {
        "input": [[1, 2], [3, 4]],
        "expected": [[10, 14], [14, 20]],
        "actual": [[5, 11], [11, 25]],
    }
    changed = [line for line in results["test_long_text"].diff.split("\n") if line[0] in "+-"]
    assert changed == [r"- 'line 20\n'"]


def test_an_input_that_is_too_long_is_cut_and_says_so(results):
    code = results["test_large_input"].code
    assert code.startswith(INCOMPLETE)
    assert " more>]" in code
    assert len(code) < 1500


def test_nothing_of_the_catalogs_own_code_and_no_address_is_shown(report):
    text = summary_text(report) + "".join(test.message + test.code for test in report.tests)
    assert "0x" not in text
    assert "-v" not in text
    assert "value == 10" not in text


KEEPS_A_LIST = """
def collect(item, into=[]):
    into.append(item)
    return into

def count(item):
    return len(collect(item, [])) + 1

def twice(item):
    return 2 * count(item)
"""


def test_state_is_named_only_if_the_call_is_right_by_itself(pool):
    right = KEEPS_A_LIST.replace("into=[]", "into=()").replace(" + 1", "")
    right = right.replace("into.append(item)", "into = [*into, item]")
    catalog = """from solution import *
def test_first(): assert collect(1) == [1]
def test_second(): assert collect(2) == [2]
def test_count(): assert count(1) == 1
def test_twice(): assert twice(1) == 2
"""
    report = graded(pool, right, catalog, KEEPS_A_LIST)
    found = report.findings
    assert "[1, 2]" in repr(found[1])
    assert "[1, 2]" not in repr(without_tests(report, None, ["test_first"]))
    assert [(finding.title, finding.tests, finding.line) for finding in found] == [
        ("count gives a wrong result", ["test_count", "test_twice"], None),
        ("Your code remembers earlier calls", ["test_second"], 2),
    ]


def test_a_shared_fixture_is_shown_without_the_calls_of_other_tests(pool):
    catalog = """import pytest
from solution import *
@pytest.fixture(scope="module")
def vector(): return Vector(3)
def test_secret(vector): assert vector + Vector(777) == Vector(780)
def test_later(vector): assert (vector + vector).x == 6
"""
    later = graded(pool, SOLUTION, catalog, WRONG).tests[1]
    assert lines_of(later) == (
        "# Earlier tests may have used the same object.; "
        "vector = Vector(3); vector2 = vector + vector; vector2.x"
    )


def test_a_test_that_hides_its_errors_shows_no_call(pool):
    catalog = """from solution import *
def test_wrong(): assert double(4321) == 8642
def test_endless(): assert countdown(4321)
test_wrong.__hide_errors__ = test_endless.__hide_errors__ = "Think again."
"""
    report = graded(pool, SOLUTION, catalog, WRONG, "cpu_seconds = 0.2")
    assert [test.verdict for test in report.tests] == ["failed", "timeout"]
    assert "4321" not in repr(report)


def test_a_name_that_the_solution_chose_does_not_become_code(pool):
    right = "def options(): return {'a': 1}\ndef use(**given): return len(given)"
    wrong = "def options(): return {'a=0); evil(b': 1}\ndef use(**given): return 2"
    catalog = "from solution import *\ndef test_it(): assert use(**options()) == 1"
    (result,) = graded(pool, right, catalog, wrong).tests
    assert result.verdict == "failed"
    assert "options()" in result.code
    assert "evil" not in result.code


LOOKALIKES = """
def spare(x, seen=[]): pass
def least(xs): return min(xs)
def most(xs): return min(xs)
def evens(n): return [*range(0, n - 2, 2), -1]
def area(width, height): print("debug", width, height)
def find(xs, x): return None
def words(text): return text.nope
def greet(name): print("Hi", name)
def read():
    import sys
    with sys.stdin as lines: return lines.read()
"""


def test_what_only_looks_like_a_slip_or_a_culprit_is_not_called_one(pool):
    names = "least most evens area find words greet read".split()
    right = "".join(f"def {name}(): pass\n" for name in names)
    catalog = """import collections, io
from solution import *
def test_both(): assert least([1, 2]) < most([1, 2])
def test_long(): assert evens(1000) == list(range(0, 1000, 2))
def test_debug(): assert area(1, 7) == 7
def test_none(): assert find([3], 3) == 0
def test_oracle(): assert words("A a") == collections.Counter("A a".lower().split())
def test_prints(capsys):
    greet("A")
    greet("B")
    assert capsys.readouterr().out == "Hello A\\nHello B\\n"
def test_closed(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("5"))
    assert least([read()]) == "5"
"""
    found = {test.name: test for test in graded(pool, right, catalog, LOOKALIKES).tests}
    both = found["test_both"]
    assert (both.actual, both.expected, both.calls) == ("(1, 1)", "", ["least", "most"])
    assert [found[f"test_{name}"].slip for name in ("long", "debug", "none")] == ["", "nothing", ""]
    assert "split" not in repr(found["test_oracle"])
    assert lines_of(found["test_prints"]) == "greet('A'); greet('B')"
    assert found["test_closed"].verdict == "passed"


def test_a_fixture_that_a_test_does_not_use_is_not_shown_with_it(pool):
    catalog = """import pytest
from solution import *
@pytest.fixture(scope="module")
def stack(): return Stack()
@pytest.fixture(scope="module")
def secret(stack): stack.push(4321), stack.pop()
def test_secret(secret): pass
def test_later(stack): stack.push(1); stack.push(2); assert stack.pop() == 2
"""
    later = graded(pool, SOLUTION, catalog, WRONG).tests[1]
    assert "Stack()" in later.code
    assert "4321" not in repr(later)
