"""Students' programs as mutants of a course."""

import pytest

from grader.course.loading import course_from
from grader.errors import UsageError
from grader.grading.engine import Grader
from grader.grading.hidden_tests import without_tests
from grader.mutation.learned.anonymous import anonymous
from grader.mutation.learned.making import learn
from grader.mutation.student_tests import scorer
from tests.support.courses import one_module
from tests.support.files import files_of
from tests.support.grading import grade
from tests.support.speeds import sweep
from tests.support.toy import COURSE, WORDS

REFERENCE = """
import numpy as np
def first(items): return items[0] if items else None
def half(n): return n / 2
def scaled(a): return np.array(a) / 3
def quoted(text): return f"<{text}>"
"""
CATALOG = """
import numpy as np, pytest
from solution import first, half, quoted, scaled
def test_first(): assert first([4, 5]) == 4
def test_empty(): assert first([]) is None
@pytest.mark.parametrize("n", [1, 3])
def test_half(n): assert half(n) == n / 2
def test_scaled(): assert np.allclose(scaled([3, 6]), [1, 2])
def test_quoted(): assert quoted("a") == "<a>"
"""
SMALL = one_module(REFERENCE, CATALOG)
MODULE = SMALL.module("m")
TITLE = 'A "title" \\ with\n[marks]'


def test_what_may_name_the_author_is_left_out():
    code = (
        b'"""By Ada."""\nimport os, sys\n__author__ = "Ada"\n'
        b'def f(x):  # Ada\n    "Ada"\nclass C:\n    "Ada"\n    y = 1\n    "Ada\'s y"\n'
    )
    expected = "import os\nimport sys\n\ndef f(x):\n    pass\n\nclass C:\n    y = 1\n"
    assert anonymous(code, demo=(3,)) == expected


def test_a_module_with_dependencies_takes_no_students_program():
    with pytest.raises(UsageError, match="beside the reference of base"):
        learn(None, COURSE, WORDS, [], ["test_count"], ())


@pytest.mark.parametrize(
    ("test", "member", "later", "other"),
    [
        sweep("test_half", "half = lambda n: n // 2", "half = lambda n: int(n / 2)", "half = abs"),
        (
            "test_empty",
            "def first(items): return items[0]",
            "def first(xs):\n    head = xs[0]\n    return head",
            "def first(items): return min(items)",
        ),
        sweep(
            "test_scaled",
            "def scaled(a): return np.array(a) / 7",
            "def scaled(a): return np.array(a) * (1 / 7)",
            "def scaled(a): return np.array(a) / 2",
        ),
        sweep(
            "test_quoted",
            'def quoted(text): return \'"""\\\\{\' + text',
            "def quoted(t): return '\"' * 3 + chr(92) + '{' + t",
            "def quoted(text): return text",
        ),
    ],
)
def test_next_terms_students_get_the_hint_for_the_same_mistake_only(
    pool, test, member, later, other
):
    uploads = files_of({"solution.py": f"{REFERENCE}{member}\nprint('by Ada')"})
    mutant = learn(pool, SMALL, MODULE, uploads, [test], ())
    text = mutant.toml(MODULE, TITLE, "The hint.")
    assert "Ada" not in text and "untrusted = true" in text

    next_term = Grader(
        course_from(SMALL.files | {mutant.path(MODULE): text.encode()}), pool, scorer
    )
    same, different = (
        grade(next_term, {"solution.py": REFERENCE + c}, "m") for c in (later, other)
    )
    assert [(f.title, f.hint, f.tests) for f in same.findings] == [(TITLE, "The hint.", [test])]
    assert test[5:] in same.findings[0].code or "first([])" in same.findings[0].code
    assert different.findings and not any(finding.mutant for finding in different.findings)


def test_a_like_answer_is_not_enough_and_hidden_tests_have_no_say(pool):
    def report_on(code):
        return grade(next_term, {"solution.py": f"{REFERENCE}def first(xs): return {code}"}, "m")

    uploads = files_of({"solution.py": f"{REFERENCE}def first(xs): return xs[0] if xs else 0"})
    mutant = learn(pool, SMALL, MODULE, uploads, ["test_empty"], ())
    files = {mutant.path(MODULE): mutant.toml(MODULE, "Zero", "").encode()}
    next_term = Grader(course_from(SMALL.files | files), pool, scorer)
    same, worse = report_on("[*xs, 0][0]"), report_on("0")
    assert [finding.title for finding in same.findings] == ["Zero"]
    assert not any(finding.mutant for finding in worse.findings)

    module = next_term.course.module("m")
    one, other = (without_tests(each, module, ["test_first"]) for each in (same, worse))
    assert (one.findings, one.mutants) == (other.findings, other.mutants)
    assert [finding.title for finding in one.findings] == ["Zero"]
