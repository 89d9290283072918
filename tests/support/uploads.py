"""Courses that arrive by zip on a canned site, where a test stands in for the worker's review."""

import io
import secrets
import zipfile

from sqlalchemy import select

from grader.classroom.courses.stored import proposal
from grader.classroom.storage.tables import Offering
from grader.course.files import read_course
from tests.support.paths import TOY

TOY_FILES = read_course(TOY)


def zipped(files=TOY_FILES, prefix=""):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(prefix + name if prefix else name, data)
    return content.getvalue()


def create(client, slug, content=None, **form):
    files = {"file": ("course.zip", zipped() if content is None else content)}
    url = client.base_url.join("/api/v1/courses")
    return client.post(url, data={"slug": slug, **form}, files=files)


def entered(site, slug, instructor):
    """The site within a course that is there, with that instructor's account as `instructor`."""
    other = site.in_course(slug)
    with site.service.sessions() as db:
        key = db.scalar(select(Offering.id).filter_by(slug=slug))
    other.classroom, other.jobs = site.service.classroom(key), site.jobs_of(key)
    other.instructor = other.client(instructor.token)
    other.instructor.token, other.instructor.email = instructor.token, instructor.email
    return other


def review(site, problem=""):
    with site.classroom.sessions() as db:
        key = proposal(db).id
    site.classroom.courses.review(key, lambda course: problem)


def uploaded_course(site, files=TOY_FILES, problem="", published=True, **form):
    """With `problem=None`, it is still being checked."""
    slug, founder = f"c{secrets.token_hex(4)}", site.new_client("instructor")
    create(founder, slug, zipped(files), **form).raise_for_status()
    review(course := entered(site, slug, founder), problem)
    if published and problem == "":
        course.instructor.post("/api/v1/course/drafts/publish").raise_for_status()
    return course


def upload(site, files, problem=""):
    sent = site.instructor.post("/api/v1/course/update", files={"file": ("c.zip", zipped(files))})
    assert sent.status_code == 202, sent.text
    review(site, problem)
    return site.instructor.get("/api/v1/course/update").json()


def publish(site, update, **options):
    asked = {"version": update["version"], **options}
    return site.instructor.post("/api/v1/course/update/publish", json=asked)
