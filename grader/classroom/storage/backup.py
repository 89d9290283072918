"""A backup is a SQLite file with the class's tables, whichever database they came from."""

import os
import sqlite3
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sqlalchemy import Connection, Engine, delete, func, insert, select, update
from sqlalchemy.orm import Session

from grader.classroom.storage.database import open_database, read_one_moment, sqlite_url
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import (
    UNFINISHED,
    Account,
    Handshake,
    Heartbeat,
    Offering,
    Regrade,
    Review,
    State,
    StoredAudit,
    StoredCourse,
    Submission,
    SubmittedFile,
    Table,
)
from grader.errors import ConflictError, UsageError

_FLEETING = (Heartbeat.__table__, Handshake.__table__)
_KEPT = [table for table in Table.metadata.sorted_tables if table not in _FLEETING]
_ROWS_AT_ONCE = 50
_FILES_AT_ONCE = 5  # Each may be a notebook of 64 MiB.


def back_up(engine: Engine, file: Path) -> str:
    """Copy one moment's state while the class goes on. The file appears only once it is whole."""
    if file.exists():
        raise ConflictError(f"{file} is there already.")
    if not file.parent.is_dir():
        raise UsageError(f"There is no folder {file.parent}.")
    with tempfile.TemporaryDirectory(dir=file.parent.resolve(), prefix=".backup-") as folder:
        unfinished = Path(folder, "backup.db")
        unfinished.touch(0o600)
        copy = open_database(sqlite_url(unfinished))
        try:
            with engine.connect() as source, copy.begin() as target:
                read_one_moment(source)
                counts = _copy(source, target)
                summary = _summary(target)
        finally:
            copy.dispose()
        try:
            _finish(unfinished, counts)
        except sqlite3.Error as error:
            raise UsageError(f"{file} was not written: the copy is not whole: {error}.") from error
        unfinished.rename(file)
    _sync(file.parent)
    return summary


def restore(file: Path, engine: Engine) -> str:
    """Restore all or nothing, into an empty database. Unfinished work is queued again."""
    queue = Queue(engine)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        # Opening migrates a backup of an older release, so a copy is opened.
        copy = open_database(sqlite_url(_checked_copy(file, Path(folder, "backup.db").resolve())))
        stack.callback(copy.dispose)
        with copy.connect() as source, Session(engine) as db, db.begin():
            others = [table for table in _KEPT if table is not Offering.__table__]
            if any(db.execute(select(table).limit(1)).first() for table in others):
                raise ConflictError("The database is not empty. Restore into a new one.")
            _copy(source, db.connection())
            _continue_numbering(db)
            _queue_unfinished(db, queue)
            return _summary(source)


def _finish(file: Path, counts: dict[str, int]) -> None:
    """Make the copy one file, and read it back by its path."""
    with closing(sqlite3.connect(file)) as copy:
        copy.execute("PRAGMA journal_mode=DELETE")
        _check_whole(copy)
        for table, expected in counts.items():
            (found,) = copy.execute(f'SELECT count(*) FROM "{table}"').fetchone()
            if found != expected:
                raise sqlite3.DatabaseError(f"{table} has {found} rows of {expected}")


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Some file systems cannot do this for a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _check_whole(copy: sqlite3.Connection) -> None:
    copy.execute("SELECT 1 FROM alembic_version, submissions")
    if (state := copy.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(state)


def _checked_copy(file: Path, to: Path) -> Path:
    try:
        with (
            closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(to)) as copy,
        ):
            original.backup(copy)
            _check_whole(copy)
    except sqlite3.Error as error:
        raise UsageError(f"{file} is not a whole backup of a grader: {error}.") from error
    return to


def _copy(source: Connection, target: Connection) -> dict[str, int]:
    """Returns how many rows each table has."""
    counts = {table.name: 0 for table in _KEPT}
    target.execute(delete(Offering))  # Even a new database has the first course.
    for table in _KEPT:
        at_once = _FILES_AT_ONCE if table is SubmittedFile.__table__ else _ROWS_AT_ONCE
        rows = source.execute(select(table).execution_options(yield_per=at_once))
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])
            counts[table.name] += len(some)
    return counts


def _continue_numbering(db: Session) -> None:
    if db.get_bind().dialect.name != "postgresql":
        return
    for table in _KEPT:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            db.execute(select(func.setval(sequence, func.max(column))))


def _queue_unfinished(db: Session, queue: Queue) -> None:
    db.execute(update(Submission).where(UNFINISHED).values(state=State.QUEUED))
    waiting = select(Submission).where(UNFINISHED).order_by(Submission.received_at, Submission.id)
    # The end of a student's grade queues their next.
    firsts: dict[int, Submission] = {}
    for submission in db.scalars(waiting):
        firsts.setdefault(submission.user_id, submission)
    for submission in firsts.values():
        queue.add(db, submission.id, submission.priority)
    for regrade in db.scalars(select(Regrade).filter_by(cancelled=False)).all():
        queue.add_regrade_step(db, regrade)
    for key in db.scalars(select(StoredAudit.id).filter_by(document=None)).all():
        queue.add_audit(db, key)
    for key in db.scalars(select(StoredCourse.id).filter_by(review=Review.PENDING)).all():
        queue.add_course_review(db, key)


def _summary(connection: Connection) -> str:
    people, sent = (
        connection.scalar(select(func.count(kind.id))) for kind in (Account, Submission)
    )
    return f"people: {people}, submissions: {sent}"
