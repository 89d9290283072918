"""The student's command. It imports no web or database code, so that it starts quickly."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import (
    CourseOption,
    JsonOption,
    ModuleArgument,
    RuntimeOption,
    open_pool,
    run,
)
from grader.cli.output import OutputOption, progress_bar, write_json, write_lines
from grader.course.loading import load_course
from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.grading.engine import Grader, Request
from grader.grading.folders import read_path, read_tests
from grader.grading.naming import stands_for
from grader.grading.report import Report, Status
from grader.grading.uploads import File, unpack

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

PathArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[PATH]", help="A file, a folder or a zip. Default: this folder."),
]
RefDepsOption = Annotated[
    bool, typer.Option("--ref-deps", help="Use the reference for missing or failing dependencies.")
]
TestsOption = Annotated[
    Path | None, typer.Option("--tests", metavar="FILE", help="Your own pytest file.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Chooses the random inputs.")]


@app.callback()
def _() -> None:
    """Check your work on the course's modules."""


@app.command()
def check(
    module_id: ModuleArgument,
    path: PathArgument = None,
    ref_deps: RefDepsOption = False,
    tests: TestsOption = None,
    as_json: JsonOption = False,
    output: OutputOption = None,
    seed: SeedOption = 0,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Grade a module in a container.

    The exit code is the verdict: 0 PASS, 1 FAIL, 2 NOT_STARTED, 3 BLOCKED, 4 INVALID, 5 ERROR.
    """
    course = load_course(course_folder)
    module = course.module(module_id)
    with open_pool(runtime) as pool:
        grader = Grader(course, pool)
        try:
            uploads = _uploads(course, module, path, tests)
            report = grader.grade(Request(module, uploads, seed, ref_deps))
        except InvalidSubmissionError as invalid:
            report = grader.ungraded(module.id, seed, Status.INVALID, str(invalid))
        _show(report, as_json, output)
    raise typer.Exit(report.status.exit_code)


@app.command()
def mutate(
    module_id: ModuleArgument,
    path: PathArgument = None,
    ref_deps: RefDepsOption = False,
    tests: TestsOption = None,
    as_json: JsonOption = False,
    seed: SeedOption = 0,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Make small changes to your own code, and show those that your own tests do not notice."""
    from grader.audit import own_tests
    from grader.reports.mutants import own_mutant_lines, own_mutants_document

    course = load_course(course_folder)
    module = course.module(module_id)
    try:
        request = Request(module, _uploads(course, module, path, tests), seed, ref_deps)
        with open_pool(runtime) as pool, progress_bar(module.id) as progress:
            result = own_tests.mutate(Grader(course, pool), request, progress)
    except (own_tests.CannotMutateError, InvalidSubmissionError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(getattr(error, "status", Status.INVALID).exit_code) from error
    if as_json:
        write_json(own_mutants_document(result))
    else:
        write_lines(own_mutant_lines(module.file_name, result))


def _uploads(course: Course, module: Module, path: Path | None, tests: Path | None) -> list[File]:
    uploads = read_path(path, course, module)
    if tests is None:
        return uploads
    others = [f for f in unpack(uploads) if not stands_for(f.path.name, module.test_file_name)]
    return others + read_tests(tests, course, module)


def _show(report: Report, as_json: bool, output: Path | None) -> None:
    if as_json:
        return write_json(report, output)
    from grader.reports.terminal import report_lines

    return write_lines(report_lines(report), output)


def main() -> None:
    run(app)
