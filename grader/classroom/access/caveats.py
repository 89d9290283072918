"""What must be said beside a grade's steps: what they leave out, and what is out of date."""

from grader.classroom.access.hiding import hidden_from
from grader.classroom.access.viewer import Viewer
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import Record, Tally
from grader.classroom.storage.tables import Submission, now
from grader.course.model import Module
from grader.reports.wording import count


def caveats(viewer: Viewer, module: Module | None, record: Record, tally: Tally) -> list[str]:
    """`record` is what the viewer may see, so nothing here tells of unpublished marks."""
    if record.user.is_staff:
        return ["What staff send is not counted."] if tally.steps else []
    if not tally.counted_id or record.standing.override is not None:
        return []
    rules, for_staff, said = record.rules, viewer.user.is_staff, []
    names = set(hidden_from(record.last_deadline, module, now()))
    if hidden := sum(test.name in names for test in module.judged_tests) if module else 0:
        tests = count(hidden, "hidden test")
        said.append(
            f"This counts {tests}, which the student's own view leaves out."
            if for_staff
            else f"This leaves out {tests}. With those, the grade and which submission counts "
            "may differ."
        )
    marks = record.marks_for(tally.marked_id)
    if marks and not rules.marks_published_at:
        said.append("The marks are not published, so the student's own view leaves them out.")
    if rules.takes_marks and not (marks and marks.is_finished):
        said.append(
            "It has not been marked by hand yet."
            if for_staff or rules.marks_published_at
            else "This leaves out marks by hand, which are not published yet."
        )
    if tally.marks_are_stale:
        counts = "counts by the visible tests" if hidden and not for_staff else "counts now"
        said.append(f"The marks were given to another submission than the one that {counts}.")
    return said


def about_other_owners(viewer: Viewer, submission: Submission) -> list[str]:
    """Staff are shown the sender's steps, but may have come from a teammate's grade."""
    if not viewer.user.is_staff or len(submission.owners) < 2:
        return []
    rules = {submission.module: viewer.rules(submission.module)}
    outcomes = set()
    for record in records(viewer.db, rules, [each.user_id for each in submission.owners]).values():
        entry, tally = next(e for e in record.history if e.id == submission.id), record.tally()
        outcomes.add((entry.id == tally.counted_id, *record.worth(entry, tally)))
    said = "For another of its owners it has other steps, or counts otherwise. See their page."
    return [said] * (len(outcomes) > 1)
