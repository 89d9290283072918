"""`grader batch` and `grader export`: for work that is handed in somewhere else."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.cli.common import (
    CourseOption,
    InOption,
    ModuleArgument,
    RefDepsOption,
    RuntimeOption,
    SeedOption,
    open_pool,
)
from grader.cli.formats import FormatOption, show
from grader.cli.output import progress_bar, say, write_text
from grader.course.loading import load_course
from grader.environments.building import build
from grader.errors import UsageError
from grader.grading.engine import Grader, Request
from grader.grading.report import Status
from grader.mutation.student_tests import scorer
from grader.reports.formats import SUFFIXES
from grader.reports.graded import Graded

Layout = Literal[
    "auto", "canvas", "moodle", "gradescope", "blackboard", "brightspace", "plain", "sections"
]

app = typer.Typer()
exports = typer.Typer(no_args_is_help=True, help="Write a kit for students, or an autograder.")
app.add_typer(exports, name="export")


@app.command()
def batch(
    module_id: ModuleArgument,
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A folder, or a learning system's zip."),
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")] = Path("graded"),
    layout: Annotated[Layout, typer.Option(help="How the files are named.")] = "auto",
    form: FormatOption = "terminal",
    ref_deps: RefDepsOption = False,
    jobs: Annotated[int, typer.Option(min=1, help="Grades at a time.")] = os.cpu_count() or 1,
    seed: SeedOption = 0,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Grade a class's download into grades.csv, mistakes.json and a report for each student."""
    from grader.integrations.batch import grade_all, grades_csv, mistakes_json
    from grader.integrations.downloads import open_download

    course = load_course(course_folder)
    request = Request(course.module(module_id), [], seed, ref_deps)
    if output.exists() and any(output.iterdir()):
        raise UsageError(f"{output} is not empty. Remove it, or choose another --output.")
    graded = []
    with (
        open_download(path, request.module, layout) as download,
        open_pool(runtime, spares=jobs) as pool,
        progress_bar(request.module.id) as progress,
    ):
        build(course, pool.runtime, say, [request.module])
        suffix, hand_ins = SUFFIXES[form], download.hand_ins
        for each in grade_all(Grader(course, pool, scorer), request, hand_ins, jobs, suffix):
            show(
                [Graded(request.module, [], each.report)], form, output / "reports" / each.file_name
            )
            graded.append(each)
            progress(len(graded), len(hand_ins))
    write_text(grades_csv(graded), output / "grades.csv")
    write_text(mistakes_json(graded), output / "mistakes.json")
    statuses = Counter(each.report.status for each in graded)
    tally = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    typer.echo(f"{tally}. The grades are in {output / 'grades.csv'}")
    typer.echo("\n".join([f"Layout: {download.layout}", *download.notes]))
    raise typer.Exit(Status.ERROR.exit_code if statuses[Status.ERROR] else 0)


@exports.command()
def gradescope(
    module_id: ModuleArgument,
    output: Annotated[Path, typer.Option(metavar="FILE")] = Path("autograder.zip"),
    ref_deps: RefDepsOption = False,
    course_folder: CourseOption = None,
) -> None:
    """Write the zip for a programming assignment. It holds the course: keep it from students."""
    from grader.integrations.gradescope.export import write_autograder

    course = load_course(course_folder)
    module = course.module(module_id)
    write_autograder(output, course, module, ref_deps)
    points = sum(test.settings.points for test in module.judged_tests)
    typer.echo(f"Wrote {output}. Give the assignment {points:g} autograder points.")
    if not ref_deps and (
        needed := [p.name for each in course.dependencies(module) for p in each.parts]
    ):
        typer.echo(f"Students must also upload {' and '.join(needed)}, unless you add --ref-deps.")


@exports.command()
def kit(
    module_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[MODULE]...", help="Default: every module.")
    ] = None,
    tests: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="NAME", help="One to include; * is a wildcard. Repeatable."),
    ] = None,
    output: Annotated[Path, typer.Option(metavar="FILE")] = Path("kit.zip"),
    slug: InOption = None,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Write a zip for students to check their work with. It holds no solution or hidden test."""
    from grader.authoring.kit import kit_of
    from grader.classroom.grades.withheld import withheld
    from grader.course.archive import add_course, new_archive
    from grader.settings import read_settings

    course = load_course(course_folder)
    hidden, unreleased = withheld(read_settings(), course, slug)
    modules = [course.module(key) for key in module_ids or course.modules.keys() - unreleased]
    if not modules:
        raise UsageError("No module is released yet. Name those that the kit is to have.")
    with open_pool(runtime) as pool:
        build(course, pool.runtime, say, modules)
        made = kit_of(course, modules, tests or (), hidden or {}, pool, say)
    with new_archive(output) as archive:
        add_course(archive, made, "kit")
    for module in made.modules.values():
        names = ", ".join(test.name for test in module.tests) or "no tests. Choose some with --test"
        typer.echo(f"{module.id}: {names}")
    if tests and hidden is None:
        typer.echo(
            "No site's database is here, so tests that a policy hides could not be left out."
        )
    typer.echo(f"Wrote {output}. Students unzip it in the folder where they run `ol`.")
