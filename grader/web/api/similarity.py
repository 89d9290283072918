"""Routes for staff: pairs of submissions that are unusually alike."""

from fastapi import APIRouter, UploadFile

from grader.classroom.copying import comparisons, known, pairs
from grader.submission.uploads import File
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff
from grader.web.downloads import Download

router = APIRouter(prefix="/modules/{module}/similarity")


@router.get("")
def get_similarity(staff: Staff, target: NamedModule) -> comparisons.Similarity:
    """Whether a comparison is under way, and what the last one took in."""
    return comparisons.state_of(staff, target)


@router.post("", status_code=202)
def start_comparison(
    staff: Instructor, target: NamedModule, asked: comparisons.NewComparison | None = None
) -> comparisons.Similarity:
    """A worker compares in the background. Its result replaces the one before."""
    comparisons.start(staff, target, asked or comparisons.NewComparison())
    return comparisons.state_of(staff, target)


@router.get("/pairs")
def list_pairs(staff: Staff, target: NamedModule, offset: Offset = 0) -> pairs.Ranking:
    """Fifty at a time, the most unusual match first. It does not show that anyone copied."""
    return pairs.ranking(staff, target, offset)


@router.get("/pairs/{pair_id}")
def get_pair(staff: Staff, target: NamedModule, pair_id: RowId) -> pairs.PairInFull:
    """Both sides' code, the regions that match, and the rare wrong behaviour that they share."""
    return pairs.in_full(staff, target, pair_id)


@router.get("/pairs/{pair_id}/report.html", response_class=Download)
def download_pair(staff: Instructor, target: NamedModule, pair_id: RowId) -> Download:
    """One file for a committee. It names the pair's students, even if marking is anonymous."""
    file = pairs.for_a_committee(staff, target, pair_id)
    return Download(file, f"{target.id}-pair-{pair_id}.html")


@router.get("/known")
def list_known_solutions(staff: Staff, target: NamedModule) -> list[known.Known]:
    return known.listed(staff, target)


@router.post("/known", status_code=201)
def add_known_solutions(
    staff: Instructor, target: NamedModule, files: list[UploadFile]
) -> list[known.Known]:
    """Each Python file, notebook or zip is one solution, which later comparisons take in."""
    uploads = [File(file.filename, file.file.read()) for file in files if file.filename]
    known.add(staff, target, uploads)
    return known.listed(staff, target)


@router.delete("/known/{known_id}", status_code=204)
def remove_known_solution(staff: Instructor, target: NamedModule, known_id: RowId) -> None:
    known.remove(staff, target, known_id)
