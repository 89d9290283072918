"""`grader new` and `grader audit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.bundled import bundled
from grader.cli.common import CourseOption, JsonOption, RuntimeOption, complete_module, open_pool
from grader.cli.output import OutputOption, progress_bar, write_json, write_lines
from grader.course.loading import course_from, load_course, read_course
from grader.errors import CourseError, UsageError
from grader.mutation.audit import DEFAULT_SEEDS, Auditor

app = typer.Typer()


@app.command()
def new(
    module_id: Annotated[str, typer.Argument(metavar="MODULE", help="An id for it.")],
    solution: Annotated[Path, typer.Argument(metavar="SOLUTION", help="A Python file.")],
    tests: Annotated[Path, typer.Argument(metavar="TESTS", help="A pytest file that imports it.")],
    course_folder: Annotated[
        Path, typer.Option("--course", envvar="GRADER_COURSE", metavar="DIR")
    ] = Path(),
    title: Annotated[str, typer.Option(help="Default: from the solution's docstring.")] = "",
    needs: Annotated[
        list[str] | None, typer.Option(metavar="MODULE", help="One that it imports. Repeatable.")
    ] = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Make a module of a solution and its tests. Nothing is written unless the tests pass."""
    from grader.authoring.new_module import NewModule, first_mutants
    from grader.course.briefs import check_briefs
    from grader.reports.audits import survivor_lines

    files = NewModule(module_id, solution, tests, title, tuple(needs or ())).files()
    for part in ("reference", "mutants"):
        if (course_folder / part / module_id).exists():
            raise UsageError(f"{course_folder / part / module_id} is there already.")
    course = course_from(read_course(course_folder) | files, course_folder)
    with open_pool(runtime) as pool, progress_bar(module_id) as progress:
        audit = Auditor(course, course.modules[module_id], pool).audit(3, False, progress)
    if audit.problems:
        raise UsageError(f"{audit.problems[0]}\nNothing was written.")
    files |= first_mutants(audit)
    for name, content in files.items():
        (course_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (course_folder / name).write_bytes(content)
        typer.echo(f"Wrote {course_folder / name}")
    write_lines(survivor_lines(audit))
    typer.echo(f"\nIt grades now: ol check {module_id} {solution} --course {course_folder}")
    try:
        check_briefs(course, course_folder)
    except CourseError as error:
        typer.echo(f"Mend this before you serve the course: {error}")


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
                audits.append(Auditor(course, module, pool).audit(seeds, cache, progress))
    if form == "stryker":
        write_json(stryker_document(audits), output)
    elif as_json or form == "json":
        write_json(audit_document(audits), output)
    else:
        write_lines((line for audit in audits for line in audit_lines(audit)), output)
    raise typer.Exit(0 if all(audit.sound for audit in audits) else 1)
