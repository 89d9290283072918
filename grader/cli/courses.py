"""`grader course`: the server's courses, from folders. It needs no running server."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import open_pool
from grader.cli.output import say
from grader.errors import CourseError, UsageError

if TYPE_CHECKING:
    from grader.classroom.service import Service
    from grader.classroom.terms.updates import Preview
    from grader.course.model import Course
    from grader.sandbox.host.pool import Pool

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Add, update and list the server's courses.")
app.add_typer(commands, name="course")

SlugArgument = Annotated[str, typer.Argument(metavar="SLUG", help="Its name in addresses.")]
FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A course's folder.")]


@commands.command()
def add(
    slug: SlugArgument,
    folder: FolderArgument,
    title: Annotated[str, typer.Option(help="Default: the one in its files.")] = "",
    term: str = "",
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Default: GRADER_TIMEZONE.")] = "",
) -> None:
    """Add a course, if each of its references passes. It can be used at once."""
    from pydantic import ValidationError

    from grader.classroom.terms import creating

    try:
        new = creating.NewCourse(slug=slug, title=title, term=term, timezone=timezone)
    except ValidationError as error:
        causes = (
            f"{e['loc'][0]}: {e['msg'].removeprefix('Value error, ')}." for e in error.errors()
        )
        raise UsageError(" ".join(causes)) from error
    course = _loaded(folder)
    with _service() as service:
        with service.sessions() as db:
            creating.check_is_free(db, new.slug)
        with _having_checked(service, course):
            offering = creating.from_checked(service, new, course)
    address = f"{service.settings.public_url or ''}/courses/{new.slug}"
    typer.echo(f"Added {offering.title} at {address}, at version {course.version}.")
    typer.echo(f"Give it an instructor: grader user add EMAIL --role instructor --in {new.slug}")


@commands.command()
def update(
    slug: SlugArgument,
    folder: FolderArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Publish without asking.")] = False,
    despite_hold: Annotated[
        bool, typer.Option("--despite-hold", help="Even if it could show a hidden test.")
    ] = False,
) -> None:
    """Show what a folder would change in a course, with the audits, and publish it if you agree."""
    from grader.classroom.courses.changes import changed_modules
    from grader.classroom.jobs.audits import summary_of
    from grader.classroom.storage.scope import find_offering
    from grader.classroom.storage.tables import Origin
    from grader.classroom.terms import archiving, updates

    course = _loaded(folder)
    with _service() as service:
        with service.sessions() as db:
            classroom = service.classroom(find_offering(db, slug).id)
        with classroom.sessions() as db:
            archiving.refuse_if_archived(db)
            current = classroom.courses.current(db)
        if course.files == current.files:
            typer.echo(f"Version {current.version} is in use already.")
            return
        with _having_checked(service, course) as pool:
            audits = {}
            for key in filter(course.modules.__contains__, changed_modules(current, course)):
                say(f"Auditing {key} ...")
                audits[key] = summary_of(course, key, pool)
        with classroom.sessions() as db:
            preview = updates.preview(db, current, course, Origin.COMMAND, audits)
        typer.echo("\n".join(_lines(preview)))
        if preview.hold and not despite_hold:
            raise UsageError("Nothing was published. To publish it anyway, add --despite-hold.")
        if not (yes or (sys.stdin.isatty() and typer.confirm("Publish it?"))):
            raise UsageError("Nothing was published. To publish it without a question, add --yes.")
        asked = updates.Publication(
            version=course.version, replaces=current.version, despite_hold=despite_hold
        )
        updates.publish_checked(classroom, course, asked, audits)
    typer.echo(f"Published version {course.version}.")


@commands.command("list")
def list_courses() -> None:
    """Each course's slug, version, title and term, separated by tabs."""
    from sqlalchemy import select

    from grader.classroom.courses.stored import in_use
    from grader.classroom.storage.scope import confine
    from grader.classroom.storage.tables import Offering

    with _service() as service, service.sessions() as db:
        for offering in db.scalars(select(Offering).order_by(Offering.id)).all():
            confine(db, offering)
            version = stored.version if (stored := in_use(db)) else "not ready"
            facts = [offering.slug, version, service.title_of(offering), offering.term]
            typer.echo("\t".join([*facts, "archived" * offering.archived]).rstrip())


def _service() -> "closing[Service]":
    from grader.classroom.service import Service
    from grader.settings import read_settings

    return closing(Service(read_settings()))


def _loaded(folder: Path) -> "Course":
    from grader.course.briefs import check_briefs
    from grader.course.loading import load_course

    return check_briefs(load_course(folder), folder)


@contextmanager
def _having_checked(service: "Service", course: "Course") -> Iterator["Pool"]:
    from grader.classroom.jobs.review import first_problem, past_a_cap
    from grader.environments.building import build
    from grader.grading.engine import Grader
    from grader.mutation.student_tests import scorer

    if problem := past_a_cap(course, service.settings):
        raise CourseError(problem)
    with open_pool(service.settings.runtime) as pool:
        build(course, pool.runtime, say)
        say("Checking that each reference passes ...")
        if problem := first_problem(Grader(course, pool, scorer), service.settings):
            raise CourseError(problem)
        yield pool


def _lines(preview: "Preview") -> Iterator[str]:
    from grader.text import clean

    for file in preview.files:
        yield f"{file.path}: {file.change}"
        if file.change == "changed":
            yield from (f"  {clean(line)}" for line in file.diff.split("\n")[2:])
    if preview.more_files:
        yield f"{preview.more_files} more files differ."
    for each in preview.modules:
        yield f"\n{each.module}: {each.change}{', as a draft' * each.is_draft}"
        if each.was_draft and not (each.is_draft or each.change == "removed"):
            yield "  It will no longer be a draft."
        for how in ("added", "removed", "changed"):
            if tests := getattr(each, f"tests_{how}"):
                yield f"  Tests {how}: {', '.join(tests)}"
        if each.points_before != each.points_after:
            yield f"  The tests' points go from {each.points_before:g} to {each.points_after:g}."
        if each.students:
            yield f"  Students who have submitted to it: {each.students}. Nothing is regraded."
        if audit := each.audit:
            yield f"  Audit: {'sound' if audit.sound else 'unsound'}"
            yield from (f"    {line}" for line in (*audit.problems, *audit.cautions))
    if preview.hold:
        yield f"\nIt could show a test that is hidden now. {preview.hold}"
