"""Deletes rows with all that hangs on them, going by the schema, so that no table is forgotten."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy import Table as SqlTable
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import Table


def delete_with_dependents(db: Session, kind: type[Table], which: ColumnElement[bool]) -> None:
    """A reference that may be empty is emptied, and any other takes its row along.

    This goes past the session, so `which` must itself keep to one course.
    """
    db.flush()
    _delete(db, Table.metadata.tables[kind.__tablename__], which)


def delete_dependents(
    db: Session, kind: type[Table], which: ColumnElement[bool], keep: Collection[type[Table]]
) -> None:
    """The same, but the rows themselves stay, and so do references from the tables in `keep`."""
    db.flush()
    kept = [each.__tablename__ for each in keep]
    _free(db, Table.metadata.tables[kind.__tablename__], which, kept)


def _delete(db: Session, table: SqlTable, which: ColumnElement[bool]) -> None:
    _free(db, table, which)
    db.connection().execute(delete(table).where(which))


def _free(
    db: Session, table: SqlTable, which: ColumnElement[bool], kept: Collection[str] = ()
) -> None:
    for other in reversed(Table.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.references(table) and other.name not in kept:
                refers = key.parent.in_(select(key.column).where(which).correlate(None))
                if key.parent.nullable:
                    db.connection().execute(update(other).where(refers).values({key.parent: None}))
                else:
                    _delete(db, other, refers)
