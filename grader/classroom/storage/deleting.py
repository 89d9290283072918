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
    _delete(db, _locked(db, kind, which), which)


def delete_dependents(
    db: Session, kind: type[Table], which: ColumnElement[bool], keep: Collection[type[Table]]
) -> None:
    """The same, but the rows themselves stay, and so do references from the tables in `keep`."""
    _free(db, _locked(db, kind, which), which, [each.__tablename__ for each in keep])


def _locked(db: Session, kind: type[Table], which: ColumnElement[bool]) -> SqlTable:
    """From here on, no new row can come to refer to these."""
    db.flush()
    table = Table.metadata.tables[kind.__tablename__]
    db.connection().execute(select(*table.primary_key).where(which).with_for_update()).all()
    return table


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
