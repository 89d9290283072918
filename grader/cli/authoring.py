"""`grader new`, `grader renew`, `grader lock` and `grader audit`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.bundled import bundled
from grader.cli.common import CourseOption, JsonOption, RuntimeOption, complete_module, open_pool
from grader.cli.output import OutputOption, progress_bar, say, write_json, write_lines
from grader.course.loading import load_course
from grader.course.model import Course
from grader.environments.building import build
from grader.errors import CourseError, UsageError
from grader.mutation.audit import DEFAULT_SEEDS, Audit, Auditor, Depth

if TYPE_CHECKING:
    from grader.authoring.draft import Draft

app = typer.Typer()

OwnCourseOption = Annotated[Path, typer.Option("--course", envvar="GRADER_COURSE", metavar="DIR")]


@app.command()
def new(
    module_id: Annotated[str, typer.Argument(metavar="MODULE", help="An id for it.")],
    solution: Annotated[
        Path, typer.Argument(metavar="SOLUTION", help="A Python file, a folder or a notebook.")
    ],
    tests: Annotated[
        Path,
        typer.Argument(metavar="TESTS", help="A pytest file, a folder, or a file of doctests."),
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
    packages: Annotated[
        list[str] | None,
        typer.Option("--package", metavar="NAME", help="One to install. Repeatable."),
    ] = None,
    given: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Code or data for students. Repeatable."),
    ] = None,
    private: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Data for the tests alone. Repeatable."),
    ] = None,
    memory_mib: Annotated[
        int | None, typer.Option(min=256, metavar="N", help="Default: 512, or 2048 with packages.")
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="Keep it from students until it is published.")
    ] = False,
    runtime: RuntimeOption = "auto",
) -> None:
    """Make a module of a solution and its tests. Nothing is written unless the tests pass."""
    from grader.authoring.making import Making
    from grader.authoring.new_module import NewModule
    from grader.course.briefs import check_briefs

    new_module = NewModule(
        module_id,
        solution,
        tests,
        title,
        tuple(needs or ()),
        shared,
        tuple(packages or ()),
        tuple(given or ()),
        tuple(private or ()),
        memory_mib,
        draft,
    )
    making = Making(new_module, course_folder, say)
    with open_pool(runtime) as pool, progress_bar(module_id) as progress:
        audit = making.prove(pool, progress, quick)
    course = _write_if_sound(making.draft, audit)
    if choices := list(making.choices()):
        typer.echo("\n".join(["", *choices]))
    command = ["ol", "check", module_id, str(solution), "--course", str(course_folder)]
    typer.echo(f"\nIt grades now: {shlex.join(command)}")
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
    from grader.authoring.draft import Draft
    from grader.environments.locking import relocked

    draft = Draft(course_folder, module_id, relocked(course_folder), {})
    with open_pool(runtime) as pool, progress_bar(module_id) as progress:
        audit = draft.prove(pool, progress, quick, say)
    _write_if_sound(draft, audit)
    typer.echo(f"\n{module_id} is up to date.")


@app.command()
def lock(
    course_folder: OwnCourseOption = Path(),
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Take the newest versions.")] = False,
) -> None:
    """Resolve the packages that course.toml names. Nothing is written unless they install."""
    from grader.authoring.writing import write_course
    from grader.course.loading import course_from
    from grader.environments.locking import relocked

    files = relocked(course_folder, upgrade)
    build(course_from(files, course_folder, is_draft=True), None, say)
    typer.echo("\n".join(write_course(course_folder, files, {})) or "The locks are up to date.")


def _write_if_sound(draft: "Draft", audit: Audit) -> Course:
    from grader.reports.audits import proof_lines, survivor_lines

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
        build(course, pool.runtime, say, modules)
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
