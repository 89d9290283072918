"""The findings of the mistakes that a course names, and the order of all findings."""

from collections.abc import Mapping
from dataclasses import replace

from grader.course.model import Module, Mutant
from grader.grading.feedback.attribution import culprit, speaks_of
from grader.grading.feedback.diagnosis import Sighting, Suspect, recognised, with_consequences
from grader.grading.feedback.signatures import smallest
from grader.grading.report import Failure, Finding, Report, TestResult
from grader.grading.results import fields_of
from grader.sandbox.host.outcomes import Verdict


def known_mistakes(
    module: Module, failed: dict[str, TestResult], suspects: list[Suspect]
) -> list[Finding]:
    """A finding for each suspect, with the failed tests that it explains."""
    culprits = {name: culprit(test, suspects) for name, test in failed.items()}
    found = []
    for suspect in suspects:
        tests = [failed[name] for name in failed if culprits[name] is suspect]
        found.append(
            Finding(
                **fields_of(_evidence(suspect, tests)),
                title=suspect.mutant.manifest.title,
                hint=suspect.mutant.manifest.hint,
                mutant=suspect.mutant.id,
                tests=[test.name for test in tests],
            )
        )
    return found


def known_mistakes_again(
    module: Module, failed: dict[str, TestResult], report: Report
) -> list[Finding]:
    """For a report from which tests or mutants were taken out.

    Its findings are not read: a witness's evidence, or which mistake got a test, could show what
    only a test that was taken out has found.
    """
    named = {row.id: row.passes for row in report.mutants}
    shown = [each for m in module.mutants if (each := as_tests_show(m, failed)).sightings]
    unnamed = [each for each in shown if each.mutant.id not in named]
    suspects = [
        replace(with_consequences(each, unnamed), passes=named[each.mutant.id])
        for each in shown
        if each.mutant.id in named
    ]
    seen = {each.mutant.id for each in suspects}
    listed = recognised(module, {test.name: test for test in report.tests})
    suspects += [each for each in listed if each.mutant.id not in seen]
    return known_mistakes(module, failed, suspects)


def as_tests_show(mutant: Mutant, tests: Mapping[str, TestResult]) -> Suspect:
    """The mistake, with the tests that must kill it standing in for its witnesses' checks."""
    sightings = [
        Sighting(witness, test)
        for test in filter(None, map(tests.get, mutant.manifest.killed_by))
        if test.verdict == Verdict.FAILED
        for witness in mutant.manifest.witnesses
        if witness.check
        # A plain assertion has no symptoms, and neither has a test of an older report.
        if not (witness.shows and test.symptoms) or witness.shows & {test.verdict, *test.symptoms}
    ]
    return Suspect(mutant, sightings)


def worst_first(module: Module | None, findings: list[Finding]) -> list[Finding]:
    """Those with the most failed tests, then slight mistakes, and last what only informs."""
    mutants = {mutant.id: mutant.manifest for mutant in module.mutants} if module else {}
    informing = {test.name for test in module.tests if test.informs} if module else set()

    def rank(finding: Finding) -> tuple[bool, bool, int, bool]:
        known = mutants.get(finding.mutant or "")
        counted = len(set(finding.tests) - informing)
        only_informs = bool(finding.tests) and not counted
        is_edge_case = bool(known and all(witness.control for witness in known.witnesses))
        return only_informs, bool(known and known.slight), -counted, is_edge_case

    return sorted(findings, key=rank)


def _evidence(suspect: Suspect, tests: list[TestResult]) -> Failure:
    """A failure whose message is about the mistake. A witness's is best, since it is small."""
    checks = [sighting.check for sighting in suspect.sightings]
    if suspect.sightings[0].witness.failures:
        return smallest(checks)
    fitting = [check for check in checks if speaks_of(check, suspect)]
    fitting += [c for c in checks if any(c.symptoms[:1] == test.symptoms[:1] for test in tests)]
    return next(iter([*fitting, *tests]), replace(checks[0], message=""))
