from dataclasses import replace

from grader.grading import report as records
from grader.grading.feedback.causes import by_cause
from grader.grading.feedback.findings import findings_again
from grader.grading.feedback.signatures import signature
from grader.reports import formats
from grader.reports.graded import Graded
from grader.sandbox.protocol.messages import INCOMPLETE
from grader.submission.outline import outline
from tests.support.canned import canned


def failing(name, function, **fields):
    fields = {"verdict": "failed", "calls": [function], "code": f"{function}()", **fields}
    return records.TestResult(name=name, kinds=[], seconds=0, function=function, **fields)


def crashing(name, function, line, kind="KeyError", **fields):
    fields = {"traceback": kind, "file": "a.py", "message": kind, **fields}
    return failing(name, function, raised=kind, line=line, **fields)


def grouped(*tests):
    return {finding.title: finding.tests for finding in by_cause(list(tests))}


def test_a_crash_is_one_finding_whichever_function_leads_to_it():
    tests = crashing("a", "f", 3), crashing("b", "g", 3), crashing("c", "h", 9, "TypeError")
    assert grouped(*tests) == {"f raises KeyError": ["a", "b"], "h raises TypeError": ["c"]}


def test_a_crash_and_a_wrong_result_of_one_function_stay_apart():
    assert len(grouped(crashing("a", "f", 3), failing("b", "f"))) == 2


def test_a_caller_fails_with_its_helper_unless_it_fails_more_often():
    helper = [failing("a", "helper")]
    callers = [failing(name, "caller", uses=["helper"]) for name in "bc"]
    assert grouped(callers[0], *helper) == {"helper gives a wrong result": ["a", "b"]}
    assert len(grouped(*callers, *helper)) == 2
    after_set_up = [failing(name, "caller", calls=["helper", "caller"]) for name in "bc"]
    assert len(grouped(*after_set_up, *helper)) == 2


def test_a_crash_on_none_belongs_to_the_function_that_returns_nothing():
    crash = crashing("b", "caller", 4, "TypeError", uses=["helper"], message="'NoneType' object")
    tests = failing("a", "helper", slip="nothing"), crash
    assert grouped(*tests) == {"helper returns nothing": ["a", "b"]}


def test_the_smallest_input_that_can_be_pasted_is_shown():
    codes = ["", f"{INCOMPLETE}\nf()", "f([1, 2, 3])", "f([1])"]
    (finding,) = by_cause([failing(f"t{n}", "f", code=code) for n, code in enumerate(codes)])
    assert finding.code == "f([1])"


def test_a_test_that_only_informs_fails_nothing_in_any_format(toy_course):
    report = canned("base")
    report = replace(report, tests=[*report.tests, failing("test_more", "split", informs=True)])
    report = replace(report, findings=findings_again(None, report))
    assert "costs no points" in report.findings[0].title
    for form in set(formats.SUFFIXES) - {"json"}:
        text = formats.render(form, [Graded(toy_course.module("base"), [], report)])
        text = text if isinstance(text, str) else "\n".join(map(str, text))
        assert "1 of 1 tests passed" in text
        assert not any(word in text for word in ("test_more", "failed test", "<failure", "::error"))


def test_an_outline_has_what_calls_what_and_what_is_kept():
    code = b"""TABLE = {1: 2}
seen = []
def f(x, into=[]): return g(TABLE[x])
def g(x): seen.append(x); return h(x)
def h(x): return h(x)
class A:
    log = []
    def one(self): self.two()
    def two(self): pass
"""
    found = outline({"a.py": code}, ["f", "A.one"])
    assert found.uses == {"f": ["g", "h"], "A.one": ["A.two"]}
    assert [line for _, line in found.state] == [2, 3, 7]


def test_unrelated_failures_have_different_signatures():
    unlike = [
        *(failing("t", "", code="", traceback=kind) for kind in ("NameError", "KeyError")),
        *(failing("t", "", shared=True, message=f"assert {n} == 1") for n in (0, 2)),
        *(failing("t", "f", actual=x, expected="3.3e-19") for x in ("5.2e-20", "-3.3e-19")),
        *(failing("t", "f", actual="[<9 more>]", diff=f"+ {n}") for n in (1, 2)),
    ]
    assert len({signature([test])["t"] for test in unlike}) == len(unlike)
