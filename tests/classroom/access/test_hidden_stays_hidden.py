"""Two submissions that differ only on hidden tests look the same to their owner."""

import functools
import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.grading.engine import Grader
from grader.grading.hidden_tests import without_tests
from grader.mutation.student_tests import scorer
from tests.support.courses import QR, mutant
from tests.support.grading import grade, not_passed
from tests.support.toy import COURSE, WORDS

# Each fault shows in one test. All solutions have the same lines, and FAULTS switches them on.
FAULTS = {
    "test_count": ["counts nothing as one", "prints"],
    "test_refusal": ["does not refuse", "ends Python"],
    "test_callback": ["raises", "exits"],
    "test_argument_is_kept": ["changes its argument", "asks for input"],
}
SWITCHABLE = """
import os, sys
def count(text):
    if text is None:
        if "ends Python" in FAULTS: os._exit(1)
        if "does not refuse" in FAULTS: return 0
        raise TypeError
    if text == "one" and "prints" in FAULTS: return print("a clue")
    return len(text.split()) or int("counts nothing as one" in FAULTS)
def apply(function, value):
    if value == 1 and "raises" in FAULTS: raise KeyError(value)
    if value == 1 and "exits" in FAULTS: sys.exit()
    return function(value)
def echo(value):
    if getattr(value, "shape", None) == (2,):
        if "changes its argument" in FAULTS: value[0] = 5
        if "asks for input" in FAULTS: input()
    return value
class Tally:
    total = 0
    def add(self, text): self.total += len(text.split())
"""
faults = st.fixed_dictionaries(
    {test: st.sampled_from([None, *kinds]) for test, kinds in FAULTS.items()}
)


def seen(report, module, hidden):
    shown = without_tests(report, module, hidden)
    return replace(shown, tests=[replace(test, seconds=0) for test in shown.tests])


@pytest.fixture(scope="module")
def graded_with(pool):
    @functools.cache
    def graded(*switches):
        code = f"FAULTS = {switches}{SWITCHABLE}"
        return grade(Grader(COURSE, pool, scorer), {"words.py": code}, "words", ref_deps=True)

    return graded


@settings(max_examples=40)
@given(first=faults, others=faults, hidden=st.sets(st.sampled_from(list(FAULTS)), min_size=1))
def test_whatever_happens_in_hidden_tests_leaves_no_trace(graded_with, first, others, hidden):
    second = first | {test: others[test] for test in hidden}
    reports = [graded_with(*each.values()) for each in (first, second)]
    assert set(not_passed(reports[0])) == {test for test, fault in first.items() if fault}
    assert seen(reports[0], WORDS, hidden) == seen(reports[1], WORDS, hidden)


def with_mistakes(*mutants):
    code = QR.reference.decode()
    for edit in (edit for each in mutants for edit in each.manifest.edits):
        assert code.count(edit.old) == 1
        code = code.replace(edit.old, edit.new)
    return code


@pytest.mark.parametrize(
    ("shown", "unseen", "test"),
    [
        ("x18", "x04", "test_nested_lists"),
        # The test that should catch s07 is visible, and fails because of s01.
        ("s01", "s07", "test_orthogonal_init_edge_shapes_and_gains"),
    ],
)
def test_a_mistake_that_only_a_hidden_test_shows_is_not_named(grader, shown, unseen, test):
    one, both = (
        grade(grader, {"qr.py": with_mistakes(*map(mutant, mistakes))}, ref_deps=True)
        for mistakes in ([shown], [shown, unseen])
    )
    assert {finding.mutant for finding in both.findings} == {shown, unseen}
    assert seen(both, QR, [test]) == seen(one, QR, [test])
    assert [finding.mutant for finding in seen(both, QR, [test]).findings] == [shown]


@pytest.mark.sweep
def test_the_courses_mistakes_are_told_apart_only_by_the_witnesses_of_visible_tests(grader):
    """Each pair, with just those tests hidden on which the two differ."""

    def graded(each):
        return grade(grader, {"qr.py": each.source}, ref_deps=True)

    with ThreadPoolExecutor(2) as threads:
        reports = [report for report in threads.map(graded, QR.mutants) if not report.violations]
    by_a_witness = 0
    for a, b in itertools.combinations(reports, 2):
        tests = zip(*(seen(each, QR, ()).tests for each in (a, b)), strict=True)
        hidden = {mine.name for mine, theirs in tests if mine != theirs}
        mine, theirs = (seen(replace(each, mutants=[]), QR, hidden) for each in (a, b))
        assert mine == theirs
        by_a_witness += seen(a, QR, hidden) != seen(b, QR, hidden)
    assert (len(reports), by_a_witness) == (36, 3)
