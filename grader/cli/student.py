"""The commands of `ol`. They import no web or database code, so that it starts quickly."""

import contextlib
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.backends import backend_for, local_backend, local_course, remote_backend
from grader.cli.checking import Check, line_search, overall_status
from grader.cli.common import (
    CourseOption,
    JsonOption,
    ModuleArgument,
    RefDepsOption,
    RuntimeOption,
    SeedOption,
    complete_module,
    new_app,
    open_pool,
)
from grader.cli.formats import FormatOption, show
from grader.cli.output import (
    OutputOption,
    clear_screen,
    prepare_lines,
    progress_bar,
    say,
    write_json,
    write_lines,
)
from grader.environments.building import build
from grader.errors import InvalidSubmissionError, ServerError, UsageError
from grader.grading.engine import Grader, Request
from grader.grading.report import Status
from grader.mutation.student_tests import scorer
from grader.reports.graded import Graded
from grader.student import login, stubs
from grader.student.local import LocalBackend
from grader.submission.folders import read_uploads, tests_beside

app = new_app("Work on the course's modules, in the folder that holds python/.")

PathArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[PATH]", help="A file, a folder or a zip. Default: this folder."),
]
TestsOption = Annotated[
    Path | None, typer.Option("--tests", metavar="FILE", help="Your own pytest file.")
]
RemoteOption = Annotated[
    bool, typer.Option("--remote", help="Use the server that you are logged in to.")
]
LineOption = Annotated[
    bool | None,
    typer.Option(
        "--line/--no-line",
        help="Search for the line to look at. Default: only when printing the terminal format.",
    ),
]


@app.command()
def start(
    module_id: ModuleArgument, remote: RemoteOption = False, course_folder: CourseOption = None
) -> None:
    """Write a module's stubs, given code and data. Nothing is ever overwritten."""
    with backend_for(module_id, remote, course_folder) as backend:
        module, remote = backend.course.module(module_id), not isinstance(backend, LocalBackend)
        for line in stubs.start(backend, module):
            typer.echo(line)
    if needs := module.manifest.needs:
        typer.echo(f"It needs {' and '.join(needs)}: start that too, or Python cannot import it.")
    command = ["ol", "submit" if remote else "check", module.id]
    command += ["--course", str(course_folder)] if course_folder and not remote else []
    typer.echo(f"When you are ready: {shlex.join(command)}")


@app.command("setup")
def set_up(
    module_id: Annotated[
        str | None, typer.Argument(metavar="[MODULE]", help="Default: every module.")
    ] = None,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Install the course's packages for `ol check`, which then needs no network."""
    course = local_course(course_folder)
    with local_backend(course, runtime) as backend:
        backend.set_up([course.module(module_id)] if module_id else [])
    typer.echo(f"{course.manifest.title} is ready for `ol check`.")


@app.command("tests")
def list_tests(
    module_id: ModuleArgument,
    as_json: JsonOption = False,
    remote: RemoteOption = False,
    course_folder: CourseOption = None,
) -> None:
    """List what a module's tests check."""
    from grader.student.listings import test_lines

    with backend_for(module_id, remote, course_folder) as backend:
        tests = backend.tests(backend.course.module(module_id))
    if as_json:
        write_json(tests)
    else:
        write_lines(test_lines(tests))


@app.command()
def check(
    module_id: Annotated[
        str | None,
        typer.Argument(metavar="MODULE", help="Such as M03.3.", autocompletion=complete_module),
    ] = None,
    path: PathArgument = None,
    every: Annotated[
        bool, typer.Option("--all", help="In place of MODULE: each, after those it needs.")
    ] = False,
    ref_deps: RefDepsOption = False,
    tests: TestsOption = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again on each save.")] = False,
    remote: Annotated[
        bool, typer.Option("--remote", help="Grade on the server, as a submission.")
    ] = False,
    line: LineOption = None,
    as_json: JsonOption = False,
    form: FormatOption = "terminal",
    output: OutputOption = None,
    seed: SeedOption = 0,
    course_folder: CourseOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Grade a module in a container.

    The exit code is the status: 0 PASS, 1 FAIL, 2 NOT_STARTED, 3 BLOCKED, 4 INVALID, 5 ERROR.
    """
    for wrong, complaint in (
        (not every and not module_id, "Missing argument 'MODULE'. Name one, or add --all."),
        (every and (path or tests), "--all takes no module and no --tests, only a PATH."),
        (remote and watch, "--watch would submit on each save. Use it without --remote."),
        (remote and seed, "The server chooses the seed. Use --seed without --remote."),
    ):
        if wrong:
            raise UsageError(complaint)
    present = partial(show, form="json" if as_json else form, output=output, all_modules=every)

    def present_anew(results: list[Graded]) -> None:
        clear_screen()
        present(results)
        say("\nWatching for changes. Ctrl-C stops.")

    named = None if every else module_id
    with backend_for(named, remote, course_folder, runtime, seed, watch or every) as backend:
        if every:
            modules = list(backend.course.modules.values())
            path = Path(module_id) if module_id else None
        else:
            modules = [backend.course.module(module_id or "")]
        if not (remote or isinstance(backend, LocalBackend)):
            # A check must not cost anything unasked.
            if watch or seed or backend.has_stakes(modules[0]):
                problem = (
                    f"{modules[0].id} is not on this machine, so checking it would hand it in."
                )
                raise UsageError(f"{problem} If you mean to, use `ol submit`.")
            say(f"{modules[0].id} is not on this machine, so it is checked on the server.")
        for left_out in (
            tests_beside(path, backend.course, modules[0]) if path and not tests else ()
        ):
            say(f"{left_out} is not scored. To score it, add --tests, or name the folder.")
        if is_read_at_once := form == "terminal" and not (as_json or output):
            prepare_lines()
        search = line_search(line, is_read_at_once)
        checking = Check(backend, modules, path, tests, ref_deps, search)
        if watch:
            return checking.watch(present_anew)
        results = checking.once(present)
    raise typer.Exit(overall_status(results).exit_code)


@app.command()
def status(
    as_json: JsonOption = False, remote: RemoteOption = False, course_folder: CourseOption = None
) -> None:
    """Show each module as todo, failing, blocked, passed, assisted or stale, and the milestones."""
    from grader.student.listings import milestones, status_lines

    with backend_for(None, remote, course_folder) as backend:
        course, states = backend.course, backend.states()
    is_idle = not (remote or course_folder or course.manifest.kit)
    if is_idle and login.exists() and all(each.state == "todo" for each in states):
        with (
            contextlib.suppress(ServerError, UsageError),
            remote_backend(login.current()) as server,
        ):
            if server.course.modules.keys() - course.modules.keys():
                course, states = server.course, server.states()
    if as_json:
        write_json({"modules": states, "milestones": milestones(course, states)})
    else:
        write_lines(status_lines(course, states))


@app.command()
def diff(
    module_id: ModuleArgument, remote: RemoteOption = False, course_folder: CourseOption = None
) -> None:
    """Compare your solution with the reference, once it has passed."""
    from grader.student.listings import diff_lines

    with backend_for(module_id, remote, course_folder) as backend:
        write_lines(diff_lines(backend.diff(backend.course.module(module_id))))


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
    from grader.mutation import own_code
    from grader.reports.audits import own_mutant_lines, own_mutants_document

    course = local_course(course_folder)
    module = course.module(module_id)
    if module.is_in_a_kit and ref_deps:
        raise UsageError("The kit has no reference.")
    try:
        request = Request(module, read_uploads(path, tests, course, module), seed, ref_deps)
        with open_pool(runtime) as pool, progress_bar(module.id) as progress:
            build(course, pool.runtime, say, [module])
            result = own_code.mutate(Grader(course, pool, scorer), request, progress)
    except (own_code.CannotMutateError, InvalidSubmissionError) as error:
        say(str(error))
        raise typer.Exit(getattr(error, "status", Status.INVALID).exit_code) from error
    if as_json:
        write_json(own_mutants_document(result))
    else:
        write_lines(own_mutant_lines("code" if module.parts[1:] else module.file_name, result))


@app.command("login")
def log_in(
    url: Annotated[str, typer.Argument(metavar="URL", help="The address of the course's site.")],
    token: Annotated[
        str, typer.Option(envvar="GRADER_TOKEN", help="Default: ask, or read standard input.")
    ] = "",
) -> None:
    """Remember a server and your API token, which you make on its site under Account."""
    if not token and sys.stdin.isatty():
        token = typer.prompt("Your API token", hide_input=True, err=True)
    typed = login.Login.as_typed(url, token or sys.stdin.readline())
    with remote_backend(typed) as backend:
        login.save(typed)
        typer.echo(f"Logged in to {backend.course.manifest.title} as {backend.email()}.")


@app.command()
def submit(
    module_id: ModuleArgument,
    path: PathArgument = None,
    ref_deps: RefDepsOption = False,
    tests: TestsOption = None,
    as_json: JsonOption = False,
    form: FormatOption = "terminal",
    output: OutputOption = None,
    line: LineOption = None,
) -> None:
    """Hand a module in, and wait for its report. The same as `check --remote`."""
    check(
        module_id,
        path,
        ref_deps=ref_deps,
        tests=tests,
        remote=True,
        as_json=as_json,
        form=form,
        output=output,
        line=line,
    )
