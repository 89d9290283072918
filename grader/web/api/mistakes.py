"""Routes for staff: the class's mistakes."""

from fastapi import APIRouter

from grader.classroom.mistakes import exporting, groups, mutants, named, naming
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff
from grader.web.downloads import Download

router = APIRouter()


@router.get("/modules/{module}/groups")
def list_groups(staff: Staff, target: NamedModule, offset: Offset = 0) -> groups.Groups:
    """Submissions that fail alike, and that no mistake explains. Ten at a time, largest first."""
    return groups.unexplained(staff, target, offset)


@router.get("/modules/{module}/holes")
def list_holes(staff: Staff, target: NamedModule, offset: Offset = 0) -> groups.Groups:
    """Submissions that pass but differ from the reference, each group with the test to add."""
    return groups.unexplained(staff, target, offset, holes=True)


@router.get("/modules/{module}/mistakes")
def list_mistakes(staff: Staff, target: NamedModule) -> list[named.Mistake]:
    return named.named(staff, target)


@router.post("/modules/{module}/mistakes", status_code=201)
def name_group(staff: Staff, target: NamedModule, new: naming.NewName) -> named.Mistake:
    """Give a group a title and a hint, which its present and future members see."""
    key = naming.name(staff, target, new).id
    return next(mistake for mistake in named.named(staff, target) if mistake.id == key)


@router.put("/modules/{module}/mistakes/{mistake_id}", status_code=204)
def edit_mistake(staff: Staff, target: NamedModule, mistake_id: RowId, new: naming.Name) -> None:
    naming.edit(staff, target, mistake_id, new)


@router.delete("/modules/{module}/mistakes/{mistake_id}", status_code=204)
def withdraw_mistake(staff: Staff, target: NamedModule, mistake_id: RowId) -> None:
    naming.withdraw(staff, target, mistake_id)


@router.post("/modules/{module}/mistakes/{mistake_id}/merge", status_code=204)
def merge_into_mistake(
    staff: Staff, target: NamedModule, mistake_id: RowId, addition: naming.Addition
) -> None:
    naming.merge(staff, target, mistake_id, addition)


@router.put("/modules/{module}/mistakes/{mistake_id}/scoring", status_code=204)
def start_scoring(staff: Instructor, target: NamedModule, mistake_id: RowId) -> None:
    """Let it score students' tests as a mutant, outside the bar."""
    mutants.score_tests_with(staff, target, mistake_id)


@router.delete("/modules/{module}/mistakes/{mistake_id}/scoring", status_code=204)
def stop_scoring(staff: Instructor, target: NamedModule, mistake_id: RowId) -> None:
    mutants.stop_scoring_tests_with(staff, target, mistake_id)


@router.get("/modules/{module}/mistakes/{mistake_id}/mutant.toml", response_class=Download)
def export_mistake(staff: Staff, target: NamedModule, mistake_id: RowId) -> Download:
    """A file for the module's folder in the course's `mutants/`."""
    mistake = naming.get(staff, target, mistake_id)
    mutant = exporting.mutant_of(staff.db, staff.course, target, mistake)
    staff.record(f'exported the mistake "{mistake.title}" in {target.id}')
    return Download(mutant.toml(target, mistake.title, mistake.hint), mutant.path(target))
