"""The gradebook, and what can be taken out of it."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, UploadFile
from fastapi.responses import StreamingResponse

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import Line
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.cells import Missing, Unit
from grader.classroom.gradebook.own_total import OwnTotal, own_total
from grader.classroom.gradebook.sheets import grades_csv, steps_csv
from grader.classroom.gradebook.table import Gradebook, GradebookChoices, gradebook
from grader.errors import UsageError
from grader.integrations.canvas.filling import CanvasPreview, Filling
from grader.integrations.canvas.new_columns import canvas_gradebook
from grader.integrations.canvas.reading import read_gradebook
from grader.integrations.counted_zip import write_counted
from grader.reports.wording import count
from grader.web.context import Me, NamedModule, Staff
from grader.web.downloads import CsvDownload, Download, from_file

router = APIRouter()


@dataclass
class CanvasChoices:
    columns: Annotated[
        list[str] | None,
        Form(description="`MODULE=ID` for an assignment, or `MODULE=new`. Others are left out."),
    ] = None
    missing: Annotated[Missing, Form()] = "blank"

    def fill(self, staff: Viewer, content: bytes) -> Filling:
        chosen: dict[str, str] = {}
        for text in self.columns or ():
            module, equals, column = (part.strip() for part in text.rpartition("="))
            if not equals or chosen.setdefault(module.casefold(), column) != column:
                raise UsageError(f"Give each module one column, as MODULE=ID, not {text[:80]!r}.")
        return Filling(Book(staff, self.missing), read_gradebook(content), chosen or None)


TheCanvasChoices = Annotated[CanvasChoices, Depends()]


@router.get("/gradebook")
def get_grades(staff: Staff, only: Annotated[GradebookChoices, Query()]) -> Gradebook:
    """50 students with their grades and totals, and the histogram of them all."""
    return gradebook(staff, only)


@router.get("/me/total")
def get_own_total(me: Me) -> OwnTotal:
    """Without hidden tests, and without marks that are not published."""
    return own_total(me)


@router.get("/gradebook.csv", response_class=CsvDownload)
def get_gradebook(
    staff: Staff,
    form: Annotated[Literal["plain", "canvas"], Query(alias="format")] = "plain",
    unit: Unit = "percent",
    missing: Missing = "blank",
    totals: bool = False,
    section: Line = "",
) -> CsvDownload:
    """Grades as staff see them, with hidden tests and with marks that are not published."""
    if totals and form == "canvas":
        raise UsageError("Canvas would make assignments of the totals. It adds up its own.")
    book = Book(staff, missing, section)
    content = canvas_gradebook(book, unit) if form == "canvas" else grades_csv(book, unit, totals)
    staff.record(f"exported the gradebook ({form}){_of(section)}")
    return CsvDownload(content, f"gradebook-{form}.csv")


@router.get("/gradebook/steps.csv", response_class=CsvDownload)
def get_steps(
    staff: Staff, module: Line = "", missing: Missing = "blank", section: Line = ""
) -> CsvDownload:
    """How each grade is worked out, on one module or on all that are released."""
    target = staff.module(module) if module else None
    content = steps_csv(Book(staff, missing, section), target)
    which = target.id if target else "all modules"
    staff.record(f"exported the steps of the grades on {which}{_of(section)}")
    return CsvDownload(content, "gradebook-steps.csv")


@router.post("/gradebook/canvas/preview")
def preview_canvas(staff: Staff, file: UploadFile, choices: TheCanvasChoices) -> CanvasPreview:
    """Takes the gradebook that Canvas exported. Without `columns`, it suggests some."""
    return choices.fill(staff, file.file.read()).preview()


@router.post("/gradebook/canvas.csv", response_class=CsvDownload)
def fill_canvas(staff: Staff, file: UploadFile, choices: TheCanvasChoices) -> CsvDownload:
    """The file to import into Canvas. Without `columns`, it has those of last time."""
    return for_canvas(choices.fill(staff, file.file.read()))


def for_canvas(filling: Filling) -> CsvDownload:
    return CsvDownload(filling.export(), "grades-for-canvas.csv")


@router.get("/modules/{module}/counted.zip", response_class=Download)
def get_counted(staff: Staff, target: NamedModule, section: Line = "") -> StreamingResponse:
    """The submissions that count for a grade, in a zip that `grader batch` reads."""
    # It is made whole first, so that the database is free however slowly the client reads.
    with ExitStack() as unless_sent:
        try:
            file = unless_sent.enter_context(tempfile.TemporaryFile())
            written = write_counted(file, staff, target, section)
            file.flush()
        except OSError as error:
            detail = f"The server cannot hold this zip just now: {error.strerror}. Try one section."
            raise HTTPException(503, detail) from error
        what = count(written, "counted submission")
        staff.record(f"downloaded {what} to {target.id}{_of(section)}")
        unless_sent.pop_all()
    return from_file(file, f"{target.id}-counted.zip")


def _of(section: str) -> str:
    return f" of section {section}" if section else ""
