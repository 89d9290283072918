"""Links between a platform's courses and ours, and between its gradebook's columns and modules."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import instructors
from grader.classroom.accounts.actor import Actor
from grader.classroom.grades import returning, standings
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import CourseLink, GradeColumn, Platform, Role, Sending, now
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError
from grader.integrations.lti.messages import Launch

# The platform makes its columns only once the instructor has saved what they chose.
_COLUMNS_APPEAR_WITHIN = timedelta(minutes=1)


def find(db: Session, platform: Platform, launch: Launch) -> CourseLink | None:
    which = select(CourseLink).filter_by(platform_id=platform.id, context=launch.context.id)
    return db.scalar(which, execution_options=ALL_COURSES)


def of_the_course(db: Session) -> list[CourseLink]:
    return list(db.scalars(select(CourseLink).order_by(CourseLink.id)))


def get(db: Session, link_id: int) -> CourseLink:
    if link := db.scalar(select(CourseLink).filter_by(id=link_id)):
        return link
    raise NotFoundError("There is no such link.")


def make(staff: Actor, platform: Platform, launch: Launch) -> CourseLink:
    """The caller commits."""
    instructors.lock_people(staff)
    if find(staff.db, platform, launch):
        raise ConflictError(f"This course of {platform.name} has just been linked. Open it again.")
    link = CourseLink(platform=platform, context=launch.context.id, linked_by=staff.user.id)
    link.sync_due_at = now()
    staff.db.add(link)
    staff.db.flush()
    note_services(link, launch)
    staff.note(f"linked the course to {title_of(link)}")
    return link


def remove(staff: Actor, link: CourseLink) -> None:
    """People and their grades stay, here and there."""
    instructors.lock_people(staff)
    title = title_of(link)
    delete_with_dependents(staff.db, CourseLink, CourseLink.id == link.id)
    returning.forget_unlinked(staff.db, link.course_id)
    staff.record(f"removed the link to {title}")


def title_of(link: CourseLink) -> str:
    return f"{link.title or link.context} in {link.platform.name}"


def note_services(link: CourseLink, launch: Launch) -> None:
    """Not every launch names every service."""
    before = link.roster_url, link.columns_url
    link.title = launch.context.title or link.title
    link.roster_url = link.roster_url or launch.roster.context_memberships_url
    link.columns_url = link.columns_url or launch.grades.lineitems
    if launch.person.role == Role.INSTRUCTOR:
        link.roster_url = launch.roster.context_memberships_url or link.roster_url
        link.columns_url = launch.grades.lineitems or link.columns_url
    link.grade_scopes = launch.grades.scope or link.grade_scopes
    if before != (link.roster_url, link.columns_url):
        link.sync_due_at = now()


def expect_columns(link: CourseLink) -> None:
    soon = now() + _COLUMNS_APPEAR_WITHIN
    link.sync_due_at = min(link.sync_due_at or soon, soon)


def column_at(db: Session, link: CourseLink, url: str) -> GradeColumn | None:
    return db.scalar(select(GradeColumn).filter_by(link_id=link.id, url=url))


def note_column(db: Session, link: CourseLink, module_id: str, url: str, label: str) -> None:
    """A new column gets the grades that there are already."""
    if not ((column := column_at(db, link, url)) and column.module == module_id):
        # A grade that is being stored either is seen here, or sees the column.
        for key in sorted({module_id, column.module if column else module_id}):
            standings.lock_standings(db, key)
        column = column_at(db, link, url) or GradeColumn(link=link, url=url, module=module_id)
        former, column.module = column.module, module_id
        db.add(column)
        returning.post_module(db, module_id)
        if former != module_id:
            if column.sending == Sending.ALL:  # That was chosen for the other's hidden tests.
                column.sending = Sending.SHOWN
            returning.post_over(db, module_id, former)
            _after_a_columns_change(db, link.course_id, former)
    column.label = label or column.label


def forget_column(db: Session, link: CourseLink, url: str) -> None:
    """For one that the platform has deleted."""
    if column := column_at(db, link, url):
        standings.lock_standings(db, column.module)
        db.delete(column)
        _after_a_columns_change(db, link.course_id, column.module)


def _after_a_columns_change(db: Session, course_id: int, module_id: str) -> None:
    db.flush()
    returning.post_module(db, module_id)
    returning.forget_unlinked(db, course_id)


def fill_column(staff: Actor, link: CourseLink, launch: Launch, module: Module) -> None:
    """For an assignment that was made without choosing a module."""
    if not (launch.resource_link and launch.grades.lineitem):
        raise ConflictError("This link has no column for grades.")
    note_column(staff.db, link, module.id, launch.grades.lineitem, launch.resource_link.title)
    staff.record(f"had {module.id} fill a column of {title_of(link)}")


def set_sending(staff: Actor, column_id: int, sending: Sending) -> None:
    if (column := staff.db.scalar(select(GradeColumn).filter_by(id=column_id))) is None:
        raise NotFoundError("There is no such column.")
    standings.lock_standings(staff.db, column.module)
    column.sending = sending
    _after_a_columns_change(staff.db, column.course_id, column.module)
    staff.record(f"set the sending of {column.module} to {title_of(column.link)} to {sending!s}")
