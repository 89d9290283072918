"""Finding people by what someone types."""

from sqlalchemy import ColumnElement, or_

from grader.classroom.storage.tables import User


def has_word(word: str) -> ColumnElement[bool]:
    # SQLite knows the case of ASCII letters only, so "émile" would miss "Émile".
    forms = [word] if word.isascii() else sorted({word, word.lower(), word.title(), word.upper()})
    columns = (User.name, User.email, User.student_id)
    return or_(*(column.icontains(form, autoescape=True) for column in columns for form in forms))
