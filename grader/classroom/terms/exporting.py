"""A whole course as one zip. It goes by the schema, so that no table is forgotten."""

import base64
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import IO, Any

from sqlalchemy import ColumnElement, Connection, select
from sqlalchemy import Table as SqlTable

from grader.classroom.access.viewer import Viewer
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.sheets import grades_csv
from grader.classroom.storage.database import read_one_moment
from grader.classroom.storage.tables import (
    Delivery,
    Message,
    Offering,
    StoredCourse,
    SubmittedFile,
    Table,
)
from grader.course.archive import add_course, add_file
from grader.submission.uploads import tidy_name

# A column of such a name is left out, in whichever table it is.
_SECRET = re.compile(r"digest|.*(password|secret|token).*")
_JSON_TEXTS = ("document", "rubric", "report", "digests", "failures")
_ROWS_AT_ONCE = 200
_FILES_AT_ONCE = 5
_MAX_NAME_CHARS = 200

_README = """\
course/         the course's files. This zip can be uploaded as it is, to make a course of them
gradebook.csv   every student's grades
submissions/    the files that were sent, in a folder for each submission's id
tables/         all else that is stored of the course: a file for each table, and a line of JSON
                for each row. Times are in UTC, and bytes in Base64. `offerings` has the settings,
                `policies` the policies and rubrics, `users` the people, `results` the reports
                and `markings` the marks by hand

It holds the reference solutions, the hidden tests and students' personal data. Keep it safe.
"""


def write_export(staff: Viewer, file: IO[bytes]) -> None:
    staff.record("exported the whole course")
    connection = _at_one_moment(staff)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        add_file(archive, "README.txt", [_README.encode()])
        add_file(archive, "gradebook.csv", [grades_csv(Book(staff)).encode()])
        for table, which in _of_the_course(staff.offering.id).items():
            with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as lines:
                lines.writelines(_lines(connection, table, which))
            if table is SubmittedFile.__table__:
                files = select(table).where(which).execution_options(yield_per=_FILES_AT_ONCE)
                for row in connection.execute(files).mappings():
                    add_file(archive, _path_of(dict(row)), [row["content"]])
        staff.db.commit()
        add_course(archive, staff.course, "course")


def _at_one_moment(staff: Viewer) -> Connection:
    read_one_moment(connection := staff.db.connection())
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    return connection


def _of_the_course(course_id: int) -> dict[SqlTable, ColumnElement[bool]]:
    """Each table that hangs on the course, with the condition for the rows that do."""
    offerings = Table.metadata.tables[Offering.__tablename__]
    found = {offerings: offerings.c.id == course_id}
    for table in Table.metadata.sorted_tables:
        keys = [k for k in table.foreign_keys if k.column.table in found and not k.parent.nullable]
        if keys:
            key = min(keys, key=lambda k: (k.column.table is not offerings, k.parent.name))
            parents = select(key.column).where(found[key.column.table]).correlate(None)
            found[table] = key.parent.in_(parents)
    # A reset is an account's own affair, which only passes through one of its courses.
    found[Table.metadata.tables[Delivery.__tablename__]] &= Delivery.message != Message.RESET
    return found


def _lines(connection: Connection, table: SqlTable, which: ColumnElement[bool]) -> Iterator[bytes]:
    # These two are in the zip as files.
    apart = (SubmittedFile.__table__.c.content, StoredCourse.__table__.c.files)
    columns = [c for c in table.c if not (_SECRET.fullmatch(c.name) or any(c is a for a in apart))]
    rows = select(*columns).where(which).order_by(*table.primary_key)
    for row in connection.execute(rows.execution_options(yield_per=_ROWS_AT_ONCE)).mappings():
        values = {name: _plain(name, value) for name, value in row.items()}
        if table is SubmittedFile.__table__:
            values["path"] = _path_of(values)
        yield json.dumps(values).encode() + b"\n"


def _plain(column: str, value: object) -> object:
    match value:
        case datetime():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
        case str() if column in _JSON_TEXTS and value.startswith(("{", "[")):
            return json.loads(value)
    return value


def _path_of(row: Mapping[str, Any]) -> str:
    """Two files of a submission may have the same name."""
    name = tidy_name(row["name"]).rpartition("/")[2][-_MAX_NAME_CHARS:]
    return f"submissions/{row['submission_id']}/{row['position']}/{name}"
