"""Keeps a session to one course. No query says which course it means: this file adds that.

It reaches every table that is `InCourse`, wherever a statement names it. The other tables are
shared, or are reached through a submission, a regrade or a named mistake.
"""

from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Boolean, Engine, event, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import ORMExecuteState, Session, sessionmaker, with_loader_criteria
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from grader.classroom.storage.tables import FIRST_COURSE, InCourse, Offering
from grader.errors import NotFoundError
from grader.settings import Settings

ALL_COURSES: dict[str, Any] = {"all_courses": True}
"""The execution options of a statement that must see past its session's course."""


class CourseSession(Session):
    """It sees all courses until it is confined to one."""


def sessions_on(
    engine: Engine, settings: Settings, course_id: int | None = None
) -> sessionmaker[Session]:
    info = {"course_id": course_id, "settings": settings}
    kind: type[Session] = CourseSession
    return sessionmaker(engine, class_=kind, expire_on_commit=False, info=info)


def confine(db: Session, offering: Offering) -> None:
    db.info.update(course_id=offering.id, offering=offering)


def find_offering(db: Session, slug: str | None) -> Offering:
    """Without a slug, the first course."""
    which = Offering.id == FIRST_COURSE if slug is None else Offering.slug == slug.lower()
    if found := db.scalar(select(Offering).where(which)):
        return found
    raise NotFoundError(f"There is no course {str(slug)[:40]!r}.")


def course_id_of(db: Session) -> int:
    course_id: int | None = db.info.get("course_id")
    assert course_id is not None, "this session is not confined to a course"
    return course_id


def offering_of(db: Session) -> Offering:
    if "offering" not in db.info:
        confine(db, db.get_one(Offering, course_id_of(db)))
    offering: Offering = db.info["offering"]
    return offering


def settings_of(db: Session) -> Settings:
    settings: Settings = db.info["settings"]
    return settings


def zone_of(db: Session) -> ZoneInfo:
    name = offering_of(db).timezone
    return ZoneInfo(name) if name else settings_of(db).timezone


class _Likely(FunctionElement[bool]):
    """SQLite takes any indexed equality for ten rows, and would read a course to find one."""

    type = Boolean()
    inherit_cache = True
    _is_implicitly_boolean = True


@compiles(_Likely)
def _plainly(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


@compiles(_Likely, "sqlite")
def _with_the_hint(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({compiler.process(element.clauses, **options)})"


@event.listens_for(CourseSession, "do_orm_execute")
def _add_the_course(state: ORMExecuteState) -> None:
    course_id = state.session.info["course_id"]
    follows_a_row = state.is_column_load or state.is_relationship_load
    if course_id is None or follows_a_row or state.execution_options.get("all_courses"):
        return
    criteria = with_loader_criteria(
        InCourse,
        lambda table: _Likely(table.course_id == course_id),
        include_aliases=True,
        propagate_to_loaders=False,
    )
    state.statement = state.statement.options(criteria)


@event.listens_for(CourseSession, "transient_to_pending")
def _put_in_the_course(db: Session, row: object) -> None:
    if isinstance(row, InCourse) and row.course_id is None:
        row.course_id = course_id_of(db)
