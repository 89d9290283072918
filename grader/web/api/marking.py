"""Routes for staff: rubrics, marks, and the queue of what is to be marked."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.grades.rubric import Rubric, RubricItem
from grader.classroom.marking import marks, publishing, rubrics
from grader.web.context import Instructor, NamedModule, NamedSubmission, Staff

router = APIRouter()

Number = Annotated[int | None, Query(ge=0)]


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


@router.post("/modules/{module}/marks/publish")
def publish_marks(staff: Instructor, target: NamedModule) -> None:
    """Students see their marks from now on, and later ones as they are saved."""
    publishing.publish(staff, target)


@router.post("/modules/{module}/marks/withdraw")
def withdraw_marks(staff: Instructor, target: NamedModule) -> None:
    """Students no longer see their marks. The marks themselves are kept."""
    publishing.withdraw(staff, target)
