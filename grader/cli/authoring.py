"""`grader new`, `grader renew` and `grader audit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.bundled import bundled
from grader.cli.common import CourseOption, JsonOption, RuntimeOption, complete_module, open_pool
from grader.cli.output import OutputOption, progress_bar, write_json, write_lines
from grader.course.loading import load_course
from grader.course.model import Course
from grader.errors import CourseError, UsageError
from grader.mutation.audit import DEFAULT_SEEDS, Auditor, Depth

app = typer.Typer()

OwnCourseOption = Annotated[Path, typer.Option("--course", envvar="GRADER_COURSE", metavar="DIR")]


@app.command()
def new(
    module_id: Annotated[str, typer.Argument(metavar="MODULE", help="An id for it.")],
    solution: Annotated[Path, typer.Argument(metavar="SOLUTION", help="A Python file.")],
    tests: Annotated[
        Path, typer.Argument(metavar="TESTS", help="A pytest file, or a file of doctests.")
    ],
    course_folder: OwnCourseOption = Path(),
    title: Annotated[str, typer.Option(help="Default: from the solution's docstring.")] = "",
    needs: Annotated[
        list[str] | None, typer.Option(metavar="MODULE", help="One that it imports. Repeatable.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Generate no mutants.")] = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Run the tests in the student's container.")
    ] = False,
    runtime: RuntimeOption = "auto",
) -> None:
    """Make a module of a solution and its tests. Nothing is written unless the tests pass."""
    from grader.authoring.new_module import NewModule
    from grader.course.briefs import check_briefs

    files = NewModule(module_id, solution, tests, title, tuple(needs or ()), shared).files()
    for part in ("reference", "mutants"):
        if (course_folder / part / module_id).exists():
            raise UsageError(f"{course_folder / part / module_id} is there already.")
    course = _prove_and_write(course_folder, module_id, files, quick, runtime)
    typer.echo(f"\nIt grades now: ol check {module_id} {solution} --course {course_folder}")
    try:
        check_briefs(course, course_folder)
    except CourseError as error:
        typer.echo(f"Mend this before you serve the course: {error}")


@app.command()
def renew(
    module_id: Annotated[str, typer.Argument(metavar="MODULE")],
    course_folder: OwnCourseOption = Path(),
    quick: Annotated[
        bool, typer.Option("--quick", help="Only drop the mutants that no longer fit.")
    ] = False,
    runtime: RuntimeOption = "auto",
) -> None:
    """After an edit, find a module's tests again and replace generated mutants that do not fit."""
    _prove_and_write(course_folder, module_id, {}, quick, runtime)
    typer.echo(f"\n{module_id} is up to date.")


def _prove_and_write(
    folder: Path, module_id: str, new: dict[str, bytes], quick: bool, runtime: str
) -> Course:
    from grader.authoring.draft import Draft
    from grader.reports.audits import proof_lines, survivor_lines

    draft = Draft(folder, module_id, new)
    with open_pool(runtime) as pool, progress_bar(module_id) as progress:
        audit = draft.prove(pool, progress, quick)
    if audit.problems or audit.on_reference:
        proof = proof_lines(audit) if audit.differences else ()
        lines = [line.plain.strip("\n") for line in proof]
        raise UsageError("\n".join([*audit.problems, *lines, "Nothing was written."]))
    for line in draft.write():
        typer.echo(line)
    write_lines([*survivor_lines(audit), *proof_lines(audit)])
    for caution in draft.cautions:
        typer.echo(caution)
    return draft.course()


@app.command()
def audit(
    module_id: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODULE]", help="Default: every module.", autocompletion=complete_module
        ),
    ] = None,
    course_folder: CourseOption = None,
    as_json: JsonOption = False,
    form: Annotated[Literal["terminal", "json", "stryker"], typer.Option("--format")] = "terminal",
    output: OutputOption = None,
    seeds: Annotated[
        int, typer.Option(min=1, help="How many the reference must pass on.")
    ] = DEFAULT_SEEDS,
    cache: Annotated[bool, typer.Option(help="Use what earlier audits found.")] = True,
    compare: Annotated[
        bool, typer.Option(help="Run each generated mutant under plain pytest too.")
    ] = True,
    runtime: RuntimeOption = "auto",
) -> None:
    """Prove a catalog with mutants. Exits with 0 only if it is sound."""
    from grader.course.briefs import check_briefs
    from grader.reports.audits import audit_document, audit_lines
    from grader.reports.stryker import stryker_document

    course = check_briefs(load_course(course_folder), course_folder or bundled())
    modules = [course.module(module_id)] if module_id else course.modules.values()
    audits = []
    with open_pool(runtime) as pool:
        for module in modules:
            with progress_bar(module.id) as progress:
                depth: Depth = "compare" if compare else "first kill"
                audits.append(Auditor(course, module, pool).audit(seeds, cache, progress, depth))
    if form == "stryker":
        write_json(stryker_document(audits), output)
    elif as_json or form == "json":
        write_json(audit_document(audits), output)
    else:
        write_lines((line for audit in audits for line in audit_lines(audit)), output)
    raise typer.Exit(0 if all(audit.sound for audit in audits) else 1)
