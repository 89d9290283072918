"""The staff's pages about pairs of submissions that are unusually alike."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from grader.classroom.copying.comparisons import NewComparison
from grader.classroom.copying.pairs import folded
from grader.similarity import pages, wording
from grader.web.api import similarity as api
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard/modules/{module}/similarity")
router.get("/pairs/{pair_id}/report.html")(api.download_pair)


@router.get("")
def similarity(request: Request, staff: Staff, target: NamedModule, offset: Offset = 0) -> Response:
    # In this order, a result that arrives in between is never shown without its pairs.
    state = api.get_similarity(staff, target)
    ranking = api.list_pairs(staff, target, offset)
    return render(
        request,
        "dashboard/similarity.html",
        module=target,
        state=state,
        ranking=ranking,
        known=api.list_known_solutions(staff, target),
        rows=[(first, rest) for first, *rest in folded(ranking.items, offset + 1)],
        says=wording,
    )


@router.post("")
def start_comparison(
    request: Request,
    staff: Instructor,
    target: NamedModule,
    asked: Annotated[NewComparison, Form()],
) -> Response:
    api.start_comparison(staff, target, asked)
    return redirect(request, "similarity", module=target.id)


@router.get("/pairs/{pair_id}")
def alike_pair(request: Request, staff: Staff, target: NamedModule, pair_id: RowId) -> Response:
    pair = api.get_pair(staff, target, pair_id)
    sides = pages.side_by_side(pair.match, *pair.works)
    return render(
        request, "dashboard/pair.html", module=target, pair=pair, sides=sides, says=wording
    )


@router.get("/sides.css")
def style_of_sides(staff: Staff, target: NamedModule) -> Response:
    """The file for a committee has the same within it, which the site's pages may not."""
    return Response(f"{pages.style()}main {{ max-width: 90rem; }}\n", media_type="text/css")


@router.post("/known")
def add_known_solutions(
    request: Request, staff: Instructor, target: NamedModule, files: list[UploadFile] | None = None
) -> Response:
    api.add_known_solutions(staff, target, files or [])
    return redirect(request, "similarity", "?done=saved", module=target.id)


@router.post("/known/{known_id}/remove")
def remove_known_solution(
    request: Request, staff: Instructor, target: NamedModule, known_id: RowId
) -> Response:
    api.remove_known_solution(staff, target, known_id)
    return redirect(request, "similarity", "?done=saved", module=target.id)
