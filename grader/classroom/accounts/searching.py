"""Finding people by what someone types."""

from sqlalchemy import ColumnElement, SQLColumnExpression, or_

from grader.classroom.storage.tables import User


def has_word(word: str) -> ColumnElement[bool]:
    return or_(*(contains(column, word) for column in (User.name, User.email, User.student_id)))


def contains(column: SQLColumnExpression[str], word: str) -> ColumnElement[bool]:
    # SQLite knows the case of ASCII letters only, so "émile" would miss "Émile".
    forms = [word] if word.isascii() else sorted({word, word.lower(), word.title(), word.upper()})
    return or_(*(column.icontains(form, autoescape=True) for form in forms))
