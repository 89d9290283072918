"""The audit with generated inputs, and with a student's program as a mutant."""

import pytest
import tomli_w

from grader.course.loading import course_from
from grader.grading.inputs_run import Offer
from grader.mutation.audit import Auditor
from grader.mutation.comparison import Comparison
from grader.reports.audits import audit_document, audit_lines
from grader.reports.stryker import stryker_document
from grader.sandbox.host.pool import Lease
from tests.support.inputs import built, module_files
from tests.support.speeds import sweep

SOLUTION = "def f(x):\n    return x > 0\n"
TESTS = "from solution import f\ndef test_f_case_1(): assert f(5) and not f(-5)"


def mutant(old, new, **more):
    edits = [{"old": old, "new": new}]
    manifest = {"title": "", "hint": "", "killed_by": ["test_f_case_1"], "edits": edits, **more}
    return {"mutants/m/named.toml": tomli_w.dumps(manifest).encode()}


def audited(pool, course, depth="first kill"):
    return Auditor(course, course.module("m"), pool).audit(1, False, lambda *_: None, depth)


@pytest.mark.exhaustive
def test_a_survivor_gets_a_test_in_every_format(pool):
    audit = audited(pool, built(pool, module_files(SOLUTION, TESTS, 'f = "integers(-3, 3)"')))
    [module] = audit_document([audit])["modules"]
    offered = {row["new"]: row["offered_test"] for row in module["generated"]}
    text = "def test_f_case_{}():\n    from solution import f\n    assert f({}) == {}\n"
    assert offered == {
        "return x >= 0": text.format(2, 0, False),
        "return x > 1": text.format(3, 1, True),
    }
    assert not audit.sound and {row["verdict"] for row in module["generated"]} == {"survived"}
    terminal = "\n".join(line.plain for line in audit_lines(audit))
    [file] = stryker_document([audit])["files"].values()
    for row, test in zip(file["mutants"], offered.values(), strict=True):
        assert test in terminal and test in row["description"]


@pytest.mark.sweep
def test_inputs_with_points_kill(pool):
    inputs = 'f = { strategy = "integers(-3, 3)", points = 1 }'
    audit = audited(pool, built(pool, module_files(SOLUTION, TESTS, inputs)), "compare")
    assert audit.sound and not audit.differences
    assert {each.killed_by for _, each in audit.generated} == {"test_f_on_generated_inputs"}


@pytest.mark.parametrize("body", [sweep("assert f(0)"), sweep("assert f(5)")])
def test_a_test_that_fails_the_reference_or_kills_nothing_is_withheld(pool, monkeypatch, body):
    monkeypatch.setattr(Comparison, "offer", lambda *_: Offer("f", body))
    files = module_files(SOLUTION, TESTS, 'f = "integers()"') | mutant("x > 0", "x > 2")
    audit = audited(pool, built(pool, files), "no mutants")
    assert (audit.named["named"].fate, audit.offers) == ("survived", {})


@pytest.mark.parametrize(
    ("solution", "strategy", "old", "new", "line"),
    [
        sweep(
            "def f(x):\n    if x == 2: raise KeyError\n    return x > 0",
            "integers(0, 3)",
            "== 2",
            "== 9",
            "with pytest.raises(KeyError):",
        ),
        sweep(
            "import numpy as np\ndef f(x): return (x * np.ones(2), 1) if x == 0.5 else x > 0",
            "just(0.5)",
            "x * np",
            "x + np",
            "assert_allclose(result[0], np.array([0.5, 0.5]",
        ),
        sweep(
            "def f(x): return x.sort() if x != 5 and x != -5 else x > 0",
            "lists(integers())",
            "sort",
            "reverse",
            "f(given)",
        ),
        sweep(
            "def f(x): return print(x) if abs(x) != 5 else x > 0",
            "integers(0, 3)",
            "print(x)",
            "print(1)",
            "printed.getvalue() == '0\\n'",
        ),
        sweep(
            "def f(x):\n    while x == 9: x = 1\n    return x > 0",
            "just(9)",
            "x = 1",
            "pass",
            "f(9)",
        ),
    ],
)
def test_each_kind_of_answer_can_be_offered(pool, solution, strategy, old, new, line):
    files = module_files(solution, TESTS, f'f = "{strategy}"') | mutant(old, new)
    assert line in audited(pool, built(pool, files), "no mutants").offers["named"]


@pytest.mark.parametrize(
    ("shared", "inputs"), [("", ""), sweep('shared = ["test_solution.py"]', 'f = "integers(0, 3)"')]
)
def test_a_students_program_runs_only_in_a_students_container(pool, monkeypatch, shared, inputs):
    homes, hand_over = [], Lease.hand_over

    def watched(lease, task):
        if any(b"theirs" in source.code for source in task.sources.values()):
            homes.append((lease._kind.is_reusable, task.trusted))
        hand_over(lease, task)

    monkeypatch.setattr(Lease, "hand_over", watched)
    files = module_files(SOLUTION, TESTS, inputs, shared)
    files |= mutant("x > 0", "x > 2  # theirs", untrusted=True)
    course = built(pool, files) if inputs else course_from(files)
    audit = audited(pool, course, "no mutants")
    assert audit.problems == ["named survives test_f_case_1."]
    assert list(audit.offers) == ["named"] * bool(inputs)
    assert Auditor(course, course.module("m"), pool).kill_matrix() == {"named": []}
    assert set(homes) == {(False, False)}
