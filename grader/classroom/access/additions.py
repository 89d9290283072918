"""What a report gains as it is read: a named mistake, the line to look at, the class's mutants.

Each follows from the tests that its owner can see, and from no others. Staff are shown the same.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.storage.tables import (
    FollowUp,
    NamedMistake,
    Step,
    StoredSignature,
    Submission,
)
from grader.grading.feedback.findings import NO_IMPORT
from grader.grading.feedback.signatures import Signature, failures, signature, smallest
from grader.grading.report import Finding, Location, MutantResult, MutationScore, Report
from grader.mutation.learned.making import learned_id

_FOLLOW_UPS = select(FollowUp.step, FollowUp.urgency, FollowUp.document).filter_by(
    submission_id=bindparam("id")
)
_MISTAKES = select(NamedMistake).filter_by(module=bindparam("module")).order_by(NamedMistake.id)


@dataclass(frozen=True)
class FoundLine:
    place: Location
    tests: list[str]
    """Those that its student could see."""


def with_additions(viewer: Viewer, submission: Submission, report: Report) -> Report:
    """`report` is the submission's, as `Viewer.report` gives it."""
    seen = _as_its_owner_sees(viewer, submission, report)
    tests = {test.name for test in seen.tests}
    rows = viewer.db.execute(_FOLLOW_UPS, {"id": submission.id})
    found = {row.step: row.document for row in rows if row.document}
    may_be_named = failures(seen) or Step.KILLS in found
    mistakes = named_mistakes(viewer.db, submission.module) if may_be_named else []
    if mistakes and failures(seen) and (mistake := _name_of(viewer, submission, seen, mistakes)):
        report = _with_name(report, seen, mistake)
    if Step.LINE in found and viewer.policy(submission.module).show_line:
        line = msgspec.json.decode(found[Step.LINE], type=FoundLine)
        report = replace(report, line_to_look_at=line.place if {*line.tests} == tests else None)
    if Step.KILLS in found and report.mutation:
        kills = msgspec.json.decode(found[Step.KILLS], type=list[MutantResult])
        report = replace(report, mutation=_with_kills(report.mutation, kills, mistakes, tests))
    return report


def more_may_come(viewer: Viewer, submission: Submission, report: Report) -> bool:
    """Whether a follow-up that could add to this report is still to be done."""
    steps = [Step.KILLS]
    if failures(report):
        steps += [Step.LINE] if viewer.policy(submission.module).show_line else []
        steps += [Step.SIGNATURE] if named_mistakes(viewer.db, submission.module) else []
    rows = viewer.db.execute(_FOLLOW_UPS, {"id": submission.id}).all()
    return any(row.urgency > 0 and row.step in steps for row in rows)


def named_mistakes(db: Session, module_id: str) -> Sequence[NamedMistake]:
    return db.scalars(_MISTAKES, {"module": module_id}).all()


def seen_on(stored: StoredSignature, tests: Collection[str]) -> Signature:
    """The part of a signature that these tests show."""
    digests = {} if stored.is_hole else msgspec.json.decode(stored.digests, type=Signature)
    return {test: failure for test, failure in digests.items() if test in tests}


def mistakes_like(
    seen: Signature, mistakes: Sequence[NamedMistake], tests: Collection[str]
) -> list[NamedMistake]:
    """Those that these tests cannot tell from `seen`."""
    return [
        mistake
        for mistake in (mistakes if seen else ())
        if any(seen_on(specimen.signature, tests) == seen for specimen in mistake.specimens)
    ]


def _as_its_owner_sees(viewer: Viewer, submission: Submission, report: Report) -> Report:
    if viewer.owns(submission):
        return report
    return Viewer(viewer.db, viewer.course, submission.user).report(submission) or report


def _name_of(
    viewer: Viewer, submission: Submission, report: Report, mistakes: Sequence[NamedMistake]
) -> NamedMistake | None:
    """The report itself often tells, before the run on everyone's inputs has been made."""
    tests = {test.name for test in report.tests}
    alike = mistakes_like(signature(failures(report)), mistakes, tests)
    if not alike and (stored := viewer.db.get(StoredSignature, submission.id)):
        alike = mistakes_like(seen_on(stored, tests), mistakes, tests)
    return alike[0] if len(alike) == 1 else None


def _with_name(report: Report, seen: Report, mistake: NamedMistake) -> Report:
    """It goes on the finding with the smallest input, which is the one that staff were shown.

    It goes after a finding that says more than a name can: a failed import, or a known mistake.
    """
    unnamed = {test for finding in seen.findings if not finding.mutant for test in finding.tests}
    if not (failed := [test for test in failures(seen) if test.name in unnamed]):
        return report
    test = smallest(failed).name
    chosen = next((f for f in report.findings if test in f.tests and not f.mutant), None)
    if chosen is None or chosen.title.endswith(NO_IMPORT):
        added = Finding(title=mistake.title, hint=mistake.hint)
        return replace(report, findings=[*report.findings, added])
    named = replace(chosen, title=mistake.title, hint=mistake.hint)
    return replace(report, findings=[named if f is chosen else f for f in report.findings])


def _with_kills(
    score: MutationScore,
    kills: list[MutantResult],
    mistakes: Sequence[NamedMistake],
    tests: Collection[str],
) -> MutationScore:
    titles = {
        learned_id(specimen.mutant): mistake.title
        for mistake in mistakes
        for specimen in mistake.specimens
        if specimen.mutant and seen_on(specimen.signature, tests)
    }
    rows = [
        row if row.killed_by else replace(row, nudge=f"No test catches this: {titles[row.id]}")
        for row in kills
        if row.id in titles.keys() - {each.id for each in score.mutants}
    ]
    if not rows:
        return score
    killed = sum(bool(row.killed_by) for row in rows)
    note = (
        f"Your tests kill {killed} of {len(rows)} more, whose names begin with class-. "
        "Those are mistakes that this class has made, and they count for nothing."
    )
    return replace(score, mutants=score.mutants + rows, message=f"{score.message} {note}".strip())
