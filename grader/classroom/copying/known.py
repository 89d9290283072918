"""Solutions that are known to be about: the course's reference, and those that staff have found."""

from dataclasses import dataclass
from datetime import datetime

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.copying.stored import as_text
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.tables import AlikePair, KnownSolution
from grader.course.model import Course, Module
from grader.errors import ConflictError, LimitError, NotFoundError, UsageError
from grader.similarity.choosing import code_in
from grader.similarity.works import Code
from grader.submission.uploads import File, tidy_name

MAX_KNOWN = 100
MAX_AT_ONCE = 20

_MAX_NAME_CHARS = 200


@dataclass(frozen=True)
class Known:
    id: int
    name: str
    added_at: datetime


def rows_of(db: Session, module: Module) -> list[KnownSolution]:
    return list(db.scalars(select(KnownSolution).filter_by(module=module.id).order_by("id")))


def listed(staff: Actor, module: Module) -> list[Known]:
    return [Known(row.id, row.name, row.added_at) for row in rows_of(staff.db, module)]


def code_of(row: KnownSolution) -> Code:
    return msgspec.json.decode(row.document, type=Code)


def reference_of(course: Course, module: Module) -> Code:
    return code_in(course, module, [File(name, code) for name, code in module.references.items()])


def add(staff: Actor, module: Module, uploads: list[File]) -> None:
    """Each upload is one solution. Either all are added, or none."""
    if not uploads:
        raise UsageError("Choose a Python file, a notebook or a zip.")
    if len(uploads) > MAX_AT_ONCE:
        raise LimitError(f"Send at most {MAX_AT_ONCE} known solutions at a time.")
    staff.db.commit()  # Reading may take seconds.
    read = [_read(staff.course, module, upload) for upload in uploads]
    lock_for_writing(staff.db, "comparisons")
    rows = rows_of(staff.db, module)
    if len(rows) + len(read) > MAX_KNOWN:
        raise ConflictError(f"A module can have {MAX_KNOWN} known solutions. Remove some first.")
    names = {tuple(code_of(row).files.values()): row.name for row in rows}
    for name, code in read:
        if (texts := tuple(code.files.values())) in names:
            raise ConflictError(f"Nothing was added: {name} has the same code as {names[texts]}.")
        names[texts] = name
        staff.db.add(KnownSolution(module=module.id, name=name, document=as_text(code)))
    staff.record(f"added to the known solutions of {module.id}")


def remove(staff: Actor, module: Module, key: int) -> None:
    """Its pairs go with it."""
    lock_for_writing(staff.db, "comparisons")
    row = staff.db.scalar(select(KnownSolution).filter_by(id=key, module=module.id))
    if row is None:
        raise NotFoundError("There is no such known solution.")
    staff.db.execute(delete(AlikePair).filter_by(known_id=key))
    staff.db.delete(row)
    staff.record(f"removed a known solution of {module.id}")


def _read(course: Course, module: Module, upload: File) -> tuple[str, Code]:
    name = tidy_name(upload.name).rpartition("/")[2][-_MAX_NAME_CHARS:]
    code = code_in(course, module, [upload])
    if code.problem or not any(map(str.strip, code.files.values())):
        raise UsageError(
            f"Nothing was added: {name} cannot be read. {code.problem or 'It is empty.'}"
        )
    return name, code
