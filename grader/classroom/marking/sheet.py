"""All that a marker needs to know of one submission, besides its code."""

from dataclasses import dataclass, replace

from grader.classroom.access.viewer import Viewer
from grader.classroom.conversations.anonymity import Mask
from grader.classroom.grades.arithmetic import GradeStep
from grader.classroom.grades.reading import records
from grader.classroom.grades.rubric import Rubric
from grader.classroom.grades.rules import rules_of
from grader.classroom.marking.claims import live_claims
from grader.classroom.marking.marks import Marks, marks_of
from grader.classroom.marking.queue import Student
from grader.classroom.storage.tables import Role, Submission
from grader.classroom.submissions import source

_WITHOUT_A_REASON = {"adjustment": "Adjusted by staff", "override": "Set by staff"}


@dataclass(frozen=True)
class Sheet:
    submission_id: str
    is_anonymous: bool
    students: list[Student]
    """Empty if marking is anonymous."""
    is_trial: bool
    """It is no student's, so it is in no queue and no gradebook."""
    rubric: Rubric
    marks: Marks
    counts_instead: str | None
    """The submission that the grade is from, if that is another."""
    diff: str | None
    """From the submission that the marks were given to, if that is another."""
    steps: list[GradeStep]
    grades_differ: bool
    """The steps are those of only some of the team."""
    claimed_by: str | None
    """Another marker who is at it."""


def sheet_of(staff: Viewer, submission: Submission) -> Sheet:
    rules, module_id = rules_of(staff.db, submission.module), submission.module
    is_anonymous, owners = rules.policy.anonymous_marking, [each.user for each in submission.owners]
    students = [user for user in owners if user.role == Role.STUDENT]
    found = records(staff.db, {module_id: rules}, [user.id for user in students or owners])
    tallies = [(record, record.tally()) for record in found.values()]
    counting = [each for each in tallies if each[1].counted_id == submission.id]
    record, tally = (counting or tallies)[0]
    steps = record.worth(record.entry(submission.id), tally)

    marks = marks_of(staff, submission)
    older = None if marks.given_to == submission.id else marks.given_to
    diff = source.diff(staff, submission, older) if older else None
    if is_anonymous:
        steps = [replace(step, text=_WITHOUT_A_REASON.get(step.kind, step.text)) for step in steps]
        if older and diff:
            diff = Mask([*owners, *(o.user for o in staff.submission(older).owners)]).text(diff)
    holder = live_claims(staff.db, module_id).get(submission.id)
    return Sheet(
        submission_id=submission.id,
        is_anonymous=is_anonymous,
        students=[] if is_anonymous else [Student(u.name, u.email, u.section) for u in owners],
        is_trial=not students,
        rubric=rules.rubric,
        marks=marks,
        counts_instead=None if counting else tally.counted_id,
        diff=diff,
        steps=steps,
        grades_differ=len({each.grade for _, each in tallies}) > 1,
        claimed_by=holder.shown_name if holder and holder.id != staff.user.id else None,
    )
