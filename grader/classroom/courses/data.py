"""A course's data files in the database, from which workers and students get them."""

import contextlib
import hashlib
import math
from collections.abc import Iterator

from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.courses.stored import files_in, packed
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import DataPiece, StoredCourse
from grader.course.data import PIECE_BYTES, DataFile
from grader.course.files import is_pointer
from grader.course.model import Course
from grader.errors import BuildError


class StoredData:
    """Each piece has a transaction of its own, so that no submission waits behind a large file."""

    def __init__(self, sessions: sessionmaker[Session]) -> None:
        self._sessions = sessions

    def store(self, course: Course) -> None:
        with self._sessions() as db:
            counts = select(DataPiece.digest, func.count()).group_by(DataPiece.digest)
            stored = dict(db.execute(counts).all())
        for module in course.modules.values():
            for file in module.data_files:
                if file.is_apart and stored.get(file.digest, 0) != _count(file):
                    self._store(course, file)
                    stored[file.digest] = _count(file)

    @contextlib.contextmanager
    def around_adding(self, course: Course) -> Iterator[None]:
        """Around the transaction that adds a version. If that fails, no data is left behind."""
        try:
            self.store(course)
            yield
        except BaseException:
            with self._sessions.begin() as db:
                lock_for_writing(db, "course")
                forget_unused(db, digests_in(packed(course)))
            raise
        # Until the version was there, another course's deletion could take a file that both have.
        self.store(course)

    def read(self, file: DataFile) -> Iterator[bytes]:
        for position in range(_count(file)):
            with self._sessions() as db:
                content = db.get_one(DataPiece, (file.digest, position)).content
            yield content

    def _store(self, course: Course, file: DataFile) -> None:
        """The first piece goes in last, so a file that has them all is known to be right."""
        digest, first = hashlib.sha256(), b""
        for position, piece in enumerate(course.pieces(file)):
            digest.update(piece)
            first = first or piece
            if position:
                self._put(DataPiece(digest=file.digest, position=position, content=piece))
        if digest.hexdigest() != file.digest:
            with self._sessions.begin() as db:
                db.execute(delete(DataPiece).filter_by(digest=file.digest))
            raise BuildError(f"{file.path} changed while it was being read. Save it again.")
        self._put(DataPiece(digest=file.digest, position=0, content=first))

    def _put(self, piece: DataPiece) -> None:
        # Another server may be storing the same file.
        with contextlib.suppress(IntegrityError), self._sessions.begin() as db:
            db.merge(piece)


def _count(file: DataFile) -> int:
    return math.ceil(file.size / PIECE_BYTES)


def digests_in(packed: bytes) -> set[str]:
    """Of the data files of a stored version."""
    pointers = {path: content for path, content in files_in(packed).items() if is_pointer(path)}
    return {DataFile.from_pointer(path, pointer).digest for path, pointer in pointers.items()}


def forget_unused(db: Session, digests: set[str]) -> None:
    """Delete those of these files that no version of any course has."""
    versions = db.scalars(select(StoredCourse.id), execution_options=ALL_COURSES).all()
    for key in versions:
        if not digests:
            return
        files = select(StoredCourse.files).filter_by(id=key)
        digests = digests - digests_in(db.scalar(files, execution_options=ALL_COURSES) or b"")
    for digest in digests:
        db.execute(delete(DataPiece).filter_by(digest=digest))
