"""Routes for staff: rubrics, marks, and the queue of what is to be marked."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.fields import Line
from grader.classroom.grades.rubric import Rubric, RubricItem
from grader.classroom.marking import (
    claims,
    entries,
    in_groups,
    marks,
    publishing,
    queue,
    rubrics,
    sharing,
    sheet,
)
from grader.web.context import Instructor, NamedModule, NamedSubmission, Staff
from grader.web.documents import Document

router = APIRouter()

Number = Annotated[int | None, Query(ge=0)]


class Next(Document):
    submission_id: str | None
    """Null if all is marked, or is being marked by others."""


@router.get("/modules/{module}/rubric")
def get_rubric(staff: Staff, target: NamedModule) -> Rubric:
    return staff.rules(target.id).rubric


@router.put("/modules/{module}/rubric")
def set_rubric(staff: Staff, target: NamedModule, new: rubrics.NewRubric) -> Rubric:
    """Replaces the whole rubric, and works every grade out again. A TA may only add items."""
    return rubrics.replace(staff, target, new)


@router.get("/modules/{module}/rubric/uses")
def get_rubric_uses(staff: Staff, target: NamedModule) -> dict[str, int]:
    """How many students have each item."""
    counts = rubrics.uses(staff, target)
    return {str(item.id): counts[str(item.id)] for item in get_rubric(staff, target).items}


@router.post("/modules/{module}/rubric/items", status_code=201)
def add_rubric_item(staff: Staff, target: NamedModule, new: rubrics.NewItem) -> RubricItem:
    return rubrics.add(staff, target, new)


@router.put("/modules/{module}/rubric/items/{item_id:path}")
def change_rubric_item(
    staff: Instructor, target: NamedModule, item_id: str, new: rubrics.ItemChange
) -> RubricItem:
    """It changes for everyone who has it."""
    return rubrics.change(staff, target, item_id, new)


@router.delete("/modules/{module}/rubric/items/{item_id:path}", status_code=204)
def remove_rubric_item(
    staff: Instructor, target: NamedModule, item_id: str, given_to: Number = None
) -> None:
    """Refused if more students than `given_to` have it."""
    rubrics.remove(staff, target, item_id, given_to or 0)


@router.get("/submissions/{submission_id}/marks")
def get_marks(staff: Staff, submission: NamedSubmission) -> marks.Marks:
    """The marks that apply, which may have been given to another submission of its owners."""
    return marks.marks_of(staff, submission)


@router.put("/submissions/{submission_id}/marks")
def set_marks(staff: Staff, submission: NamedSubmission, new: marks.NewMarks) -> marks.Marks:
    """An empty list means that it is marked, and gets no item."""
    marks.save(staff, submission, new)
    return get_marks(staff, submission)


@router.delete("/submissions/{submission_id}/marks", status_code=204)
def unmark(staff: Staff, submission: NamedSubmission, version: Number = None) -> None:
    marks.unmark(staff, submission, version)


@router.get("/submissions/{submission_id}/marks/sheet")
def get_sheet(staff: Staff, submission: NamedSubmission) -> sheet.Sheet:
    """What the marking page shows beside the code."""
    return sheet.sheet_of(staff, submission)


@router.post("/submissions/{submission_id}/claim", status_code=204)
def claim_submission(staff: Staff, submission: NamedSubmission) -> None:
    """For 30 minutes, no other marker is handed it. Your other claim in the module ends."""
    claims.claim(staff, submission)


@router.get("/modules/{module}/marks")
def get_marking_progress(staff: Staff, target: NamedModule) -> entries.MarkingProgress:
    """How many submissions are unmarked, flagged and marked, in all and for each marker."""
    return entries.progress(staff, target)


@router.get("/modules/{module}/marks/queue")
def get_marking_queue(
    staff: Staff, target: NamedModule, only: Annotated[queue.QueueFilter, Query()]
) -> queue.Queue:
    """The submissions that count, 50 at a time."""
    return queue.queue(staff, target, only)


@router.post("/modules/{module}/marks/next")
def take_next(staff: Staff, target: NamedModule, after: Line = "") -> Next:
    """Claim an unmarked or flagged submission, from your own share first. `after` is skipped."""
    return Next(submission_id=claims.take_next(staff, target, after))


@router.put("/modules/{module}/marks/shares")
def share_out(
    staff: Instructor, target: NamedModule, new: sharing.Sharing
) -> entries.MarkingProgress:
    """Share out what is unmarked, evenly or by section."""
    sharing.share_out(staff, target, new)
    return entries.progress(staff, target)


@router.post("/modules/{module}/marks/group")
def mark_group(
    staff: Staff, target: NamedModule, change: in_groups.GroupChange
) -> in_groups.Applied:
    """Give an item to all whose counted submission makes one mistake, or take it from them."""
    return in_groups.apply(staff, target, change)


@router.post("/modules/{module}/marks/publish")
def publish_marks(staff: Instructor, target: NamedModule) -> entries.MarkingProgress:
    """Students see their marks, and later ones as they are saved. The answer says what is left."""
    publishing.publish(staff, target)
    return entries.progress(staff, target)


@router.post("/modules/{module}/marks/withdraw")
def withdraw_marks(staff: Instructor, target: NamedModule) -> entries.MarkingProgress:
    """Students no longer see their marks. The marks themselves are kept."""
    publishing.withdraw(staff, target)
    return entries.progress(staff, target)
