"""Which failed tests a known mistake gets, what it quotes, and the order of findings."""

from dataclasses import replace

import pytest
from msgspec import structs

from grader.grading import report
from grader.grading.feedback.diagnosis import Sighting, Suspect
from grader.grading.feedback.known_mistakes import known_mistakes, known_mistakes_again, worst_first
from grader.grading.reference_runs import Baselines, MutantRuns
from grader.grading.report import Diagnosis, Failure, Finding
from grader.sandbox.host.outcomes import Verdict
from tests.support import toy
from tests.support.canned import canned
from tests.support.courses import QR, mutant

ZERO_COLUMN, SIGN_RULE = mutant("s04"), mutant("s05")
KILLER = ZERO_COLUMN.manifest.killed_by[0]
NAN = Failure(symptoms=["not_finite"], message="NaN")


def shows(*symptoms):
    return Failure(symptoms=list(symptoms), message=f"about {symptoms[0]}")


def raises(name, line):
    traceback = f'  File "qr.py", line {line}, in f\n    g()\n{name}: first line\nSecond line'
    return Failure(symptoms=["raises"], traceback=traceback, file="qr.py", line=line)


def failed(**failures):
    return {
        name: report.TestResult(**vars(f), name=name, kinds=[], verdict=Verdict.FAILED, seconds=0)
        for name, f in failures.items()
    }


def finding(mistake, tests, check, control=None, kills=lambda mutant: {}):
    sighting = Sighting(mistake.manifest.witnesses[0], check, control)
    (found,) = known_mistakes(QR, tests, [Suspect(mistake, [sighting], kills)])
    return found


def test_an_edge_case_gets_only_the_tests_that_its_mutant_fails_too():
    tests = failed(**{KILLER: NAN}, with_zeros=NAN, ordinary=NAN)
    found = finding(ZERO_COLUMN, tests, NAN, kills=lambda mutant: {"with_zeros": NAN})
    assert found.tests == [KILLER, "with_zeros"]


def test_a_symptom_that_the_witness_might_have_shown_but_did_not_is_another_mistake():
    tests = failed(**{KILLER: raises("IndexError", 7)}, tall=raises("IndexError", 7))
    found = finding(ZERO_COLUMN, tests, NAN, kills=lambda mutant: dict.fromkeys(tests, NAN))
    assert found.tests == []


def test_a_failure_that_the_control_has_too_is_another_mistake():
    tests = failed(sweep=shows("product"))
    kills = {"sweep": shows("product")}
    assert finding(ZERO_COLUMN, tests, NAN, None, lambda mutant: kills).tests == ["sweep"]
    assert finding(ZERO_COLUMN, tests, NAN, shows("product"), lambda mutant: kills).tests == []


def test_an_exception_must_be_the_witnesses_in_class_and_place():
    check = raises("ZeroDivisionError", 7)
    tests = failed(same=check, moved=raises("ZeroDivisionError", 9), other=raises("IndexError", 7))
    found = finding(ZERO_COLUMN, tests, check, kills=lambda mutant: dict.fromkeys(tests, NAN))
    assert found.tests == ["same"]


def test_a_crash_on_valid_input_is_not_filed_under_a_refusal_that_meets_it_too():
    crash = raises("TypeError", 7)
    check = replace(crash, symptoms=["not_refused"])
    assert finding(mutant("x08"), failed(valid=crash, invalid=check), check).tests == ["invalid"]


def test_a_mistake_that_a_failure_only_shares_in_neither_gets_nor_quotes_it():
    both, alone = shows("product", "negative_diagonal"), shows("negative_diagonal")
    found = finding(SIGN_RULE, failed(both=both, alone=alone), both)
    assert (found.tests, found.message) == (["alone"], alone.message)
    assert finding(SIGN_RULE, failed(both=both), both).message == ""


def test_no_mutant_is_run_for_tests_that_are_explained_without():
    check = raises("ZeroDivisionError", 7)
    tests = failed(**{KILLER: check}, same=check)
    assert finding(ZERO_COLUMN, tests, check, kills=pytest.fail).tests == list(tests)


def again(tests, **findings):
    stored = replace(
        canned("base"),
        mutants=[Diagnosis("s04", "suspected", "", "")],
        findings=[Finding(title="", mutant=key, tests=names) for key, names in findings.items()],
    )
    return known_mistakes_again(QR, tests, stored)


def test_a_stored_report_is_sorted_out_anew_whichever_mistake_had_its_tests():
    tests = failed(**{KILLER: NAN}, sweep=NAN, tall=raises("IndexError", 7))
    (found,) = again(tests, s04=list(tests))
    assert (found.tests, found.message) == ([KILLER, "sweep"], "NaN")
    assert again(tests, s04=[KILLER], x01=["sweep"]) == [found]


def test_in_a_report_without_symptoms_a_mistake_keeps_only_its_killers():
    tests = failed(**{KILLER: Failure(message="old")}, other=Failure())
    (found,) = again(tests, s04=list(tests))
    assert (found.tests, found.message) == ([KILLER], "old")


def test_the_largest_comes_first_then_slight_mistakes_then_what_only_informs():
    informing = replace(QR.tests[0], name="generated", informs=True)
    worst = [
        Finding(title="a crash that nobody named", tests=["a", "b", "c"]),
        Finding(title="on any input", mutant="s05", tests=["d"]),
        Finding(title="an edge case", mutant="s04", tests=["e", "generated"]),
        Finding(title="rounding", mutant="x10", tests=list("fghijk")),
        Finding(title="informs", tests=["generated"]),
    ]
    assert worst_first(replace(QR, tests=(informing,)), worst[::-1]) == worst


def test_a_mutant_is_run_once_and_never_if_a_student_wrote_it(pool, monkeypatch):
    planted = toy.WORDS.mutants[0]
    untrusted = replace(planted, manifest=structs.replace(planted.manifest, untrusted=True))

    def kills(each):
        return MutantRuns(toy.COURSE, pool, Baselines(toy.COURSE, pool)).kills("words", each)

    first = kills(planted)
    assert list(first) == ["test_count"]
    monkeypatch.delattr("grader.grading.reference_runs.own_run")
    assert kills(planted) == first
    assert kills(replace(untrusted, source=b"# Not run before.")) is None


@pytest.mark.parametrize(
    ("faults", "runs"), [(1, [1, 2]), (3, [1, 2, 4, 8]), (99, [1, 2, 4, 8, 16])]
)
def test_a_mutants_run_that_broke_off_is_made_again_ever_more_rarely(monkeypatch, faults, runs):
    mutant_runs, ran = MutantRuns(toy.COURSE, None, None), []

    def find(module, mutant):
        ran.append(number)
        return None if len(ran) <= faults else {}

    monkeypatch.setattr(mutant_runs, "_find", find)
    for number in range(1, 21):  # noqa: B007
        kills = mutant_runs.for_a_report("words")
        first, second = (kills(toy.WORDS.mutants[0]) for _ in range(2))
        assert first == second == ({} if len(ran) > faults else None)
    assert ran == runs
