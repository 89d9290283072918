"""`grader similar`."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import (
    CourseOption,
    JsonOption,
    ModuleArgument,
    RuntimeOption,
    SeedOption,
    open_pool,
)
from grader.cli.integrations import Layout
from grader.cli.output import progress_bar, say, write_json, write_text
from grader.course.loading import load_course
from grader.course.model import Course, Module
from grader.errors import UsageError
from grader.text import clean

if TYPE_CHECKING:
    from grader.integrations.similar import Grade
    from grader.similarity.results import Comparison
    from grader.similarity.works import Work

_ROWS = 20

app = typer.Typer()


@app.command()
def similar(
    module_id: ModuleArgument,
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A folder, or a learning system's zip.")
    ],
    as_json: JsonOption = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the pairs side by side.")
    ] = None,
    students: Annotated[
        list[str] | None,
        typer.Option("--student", metavar="NAME", help="Only their pairs. Twice: only that pair."),
    ] = None,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="An earlier term's download. Repeatable."),
    ] = None,
    known: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A known solution, or a folder of them. Repeatable."),
    ] = None,
    teams: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file with a team on each line.")
    ] = None,
    behaviour: Annotated[
        bool, typer.Option("--behaviour", help="Run the tests, to find the same rare mistakes.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Pairs to list. Default: 20, or all as JSON."),
    ] = None,
    layout: Annotated[Layout, typer.Option(help="How PATH's files are named.")] = "auto",
    seed: SeedOption = 0,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """List the pairs in a class's download that are unusually alike, closest first."""
    from grader.integrations.similar import Collection, pairs_as_json
    from grader.similarity import pages, wording
    from grader.similarity.choosing import task_of
    from grader.similarity.comparing import compare

    course = load_course(course_folder)
    module = course.module(module_id)
    with contextlib.ExitStack() as stack:
        grade = _grading(stack, course, module, seed, runtime) if behaviour else None
        found = Collection(course, module, grade)
        found.add(path, "current", layout)
        if teams:
            found.join_teams(teams)
        for each in earlier or ():
            found.add(each, "earlier")
        for each in known or ():
            found.add(each, "known")
    works, about = found.works, frozenset(students or ())
    if unknown := sorted(about - works.keys()):
        raise UsageError(
            f"There is no submission from {unknown[0]!r}. Give a name as it is listed."
        )
    most = top or (None if as_json else _ROWS)
    task, shown = task_of(course, module), pages.MAX_PAIRS_SHOWN if html else 0
    with progress_bar(module.id) as progress:
        comparison = compare(task, list(works.values()), most, progress, about, shown)
    for warning in wording.warnings(comparison):
        (say if as_json else typer.echo)(f"{warning}\n")
    if as_json:
        write_json(pairs_as_json(comparison, works))
    else:
        typer.echo("\n".join(map(clean, _table(comparison, works))))
    for line in (*_notes(comparison, works, behaviour), *found.notes):
        (say if as_json else typer.echo)(clean(line))
    if html:
        title = f"Similarity in {module.id}: {module.manifest.title}"
        only = comparison.pairs[:shown] if about else None
        write_text(pages.document(title, comparison, works, only), html)
        say(f"Wrote {html}")


def _grading(
    stack: contextlib.ExitStack, course: Course, module: Module, seed: int, runtime: str
) -> "Grade":
    from grader.environments.building import build
    from grader.grading.engine import Grader, Request
    from grader.integrations.batch import grade_all
    from grader.mutation.student_tests import scorer

    jobs = os.cpu_count() or 1
    pool = stack.enter_context(open_pool(runtime, spares=jobs))
    build(course, pool.runtime, say, [module])
    # With the reference for what it needs, a mistake is this module's own.
    grader, request = Grader(course, pool, scorer), Request(module, [], seed, ref_deps=True)
    return lambda sent: (each.report for each in grade_all(grader, request, sent, jobs, ""))


def _table(comparison: "Comparison", works: dict[str, "Work"]) -> list[str]:
    from grader.similarity import wording

    if not comparison.pairs:
        return [wording.NO_PAIRS, ""]
    rows = [("Similarity", "One submission", "The other", "Note")]
    for pair in comparison.pairs:
        first, second = (wording.title_of(works[key]) for key in (pair.first, pair.second))
        rows.append((f"{pair.similarity:.2f}", first, second, ", ".join(wording.remarks(pair))))
    left, right = (min(40, max(len(row[column]) for row in rows)) for column in (1, 2))
    lines = [f"{n:10}  {a:{left}}  {b:{right}}  {note}".rstrip() for n, a, b, note in rows]
    return [*lines, "", wording.CAUTION]


def _notes(comparison: "Comparison", works: dict[str, "Work"], behaviour: bool) -> list[str]:
    from grader.similarity import wording

    notes = [f"Compared {comparison.compared:,} of {len(works):,} submissions."]
    notes += wording.notices(comparison)
    if behaviour:
        notes.append(f"The tests could be run on {comparison.graded:,} of them.")
    for heading, reasons in wording.exceptions(comparison).items():
        notes += [f"{heading}: {works[key].name}: {reason}" for key, reason in reasons.items()]
    return notes
