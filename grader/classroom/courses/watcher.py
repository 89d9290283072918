"""Watches the course's folder for changes."""

from pathlib import Path

from grader.bundled import bundled
from grader.classroom.courses.versions import CourseVersions
from grader.course.files import read_course


class CourseWatcher:
    """Offers the folder's course once it has changed and then stayed the same for two looks."""

    def __init__(
        self, courses: CourseVersions, folder: Path | None, added: dict[str, bytes] | None = None
    ) -> None:
        """`added` are further files, as if they were in the folder."""
        self._added = added or {}
        self._courses = courses
        self._folder = folder or bundled()
        self._offered: dict[str, bytes] | None = None
        self._seen = self._read()
        self._offer()

    def look(self) -> None:
        before, self._seen = self._seen, self._read()
        if self._seen == before != self._offered:
            self._offer()

    def _offer(self) -> None:
        if not self._courses.is_archived():
            self._courses.offer(self._seen, self._folder)
            self._offered = self._seen

    def _read(self) -> dict[str, bytes]:
        return self._added | read_course(self._folder)
