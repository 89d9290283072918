"""Routes for the caller's courses, and for a course from its creation to its deletion."""

import tempfile
from typing import Annotated

from fastapi import APIRouter, Depends, File, Response, UploadFile

from grader.classroom.accounts.users import enrolments
from grader.classroom.fields import Line, WholeInput
from grader.classroom.storage.tables import Account, Offering, Role
from grader.classroom.terms import archiving, copying, creating, deleting, exporting, settings
from grader.web.context import (
    Caller,
    Db,
    EarlyInstructor,
    EarlyStaff,
    Instructor,
    TheService,
)
from grader.web.documents import Document
from grader.web.downloads import Download, from_file

router = APIRouter()


class CourseLine(Document):
    slug: str
    title: str
    term: str
    archived: bool
    role: Role
    awaits_link: bool
    """You can enter it once you have opened a link from its staff."""


class CourseSettings(Document):
    slug: str
    title: str
    term: str
    timezone: str
    late_days: int
    own_tests_percent: float
    archived: bool
    version: str | None
    """Of the files in use. Null until the first have been accepted."""


class ZippedCourse(creating.NewCourse):
    file: UploadFile


class Archived(WholeInput):
    archived: bool


def _founder(account: Caller, db: Db) -> Account:
    creating.check_may_create(db, account)
    return account


Founder = Annotated[Account, Depends(_founder)]


@router.get("/courses")
def list_courses(account: Caller, db: Db, service: TheService) -> list[CourseLine]:
    """Those that you are in, the newest first."""
    return [
        CourseLine(
            slug=offering.slug,
            title=service.title_of(offering),
            term=offering.term,
            archived=offering.archived,
            role=user.role,
            awaits_link=user.awaits_link,
        )
        for user, offering in reversed(enrolments(db, account))
        if user.role != Role.DROPPED
    ]


@router.post("/courses", status_code=201)
def create_course(
    account: Founder, db: Db, service: TheService, new: Annotated[ZippedCourse, File()]
) -> CourseLine:
    """For an instructor of any course. A worker then checks it: see its `/course/update`."""
    return _as_its_instructor(creating.from_zip(service, db, account, new, new.file.file))


@router.get("/course/settings")
def get_settings(staff: EarlyStaff) -> CourseSettings:
    own = {
        "title": staff.title,
        "timezone": staff.zone.key,
        "version": staff.course.version or None,
    }
    return CourseSettings.model_validate(vars(staff.offering) | own)


@router.put("/course/settings")
def change_settings(staff: Instructor, new: settings.SettingsChange) -> CourseSettings:
    """What is left out stays as it is. Grades that follow from a setting are worked out again."""
    settings.change(staff, new)
    return get_settings(staff)


@router.post("/course/copy", status_code=201)
def copy_course(staff: Instructor, service: TheService, asked: copying.Copy) -> CourseLine:
    """Makes next term's course, with the dates shifted, and without students or grades."""
    return _as_its_instructor(copying.copy(service, staff, asked))


@router.put("/course/archived")
def set_archived(staff: Instructor, new: Archived) -> CourseSettings:
    """An archived course is read-only for everyone."""
    archiving.set_archived(staff, new.archived)
    return get_settings(staff)


@router.get("/course/export.zip", response_class=Download)
def export_course(staff: Instructor) -> Response:
    """All that is stored of the course, without passwords or tokens."""
    file = tempfile.TemporaryFile()  # noqa: SIM115  It is closed once it has been sent.
    try:
        exporting.write_export(staff, file)
    except BaseException:
        file.close()
        raise
    return from_file(file, f"{staff.offering.slug}.zip")


@router.delete("/course", status_code=204)
def delete_course(staff: EarlyInstructor, service: TheService, confirm: Line) -> None:
    """For good, with the accounts that are in no other course. `confirm` is the course's slug."""
    deleting.delete_course(service, staff, confirm)


def _as_its_instructor(offering: Offering) -> CourseLine:
    return CourseLine(**vars(offering), role=Role.INSTRUCTOR, awaits_link=False)
