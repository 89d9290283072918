"""What a person has yet to read."""

from collections.abc import Collection

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import Standing, UnreadMarks


def announce_marks(
    db: Session, module_id: str, submission_ids: Collection[str] | None = None
) -> None:
    """Tell students of their marks: all on publication, or those of submissions marked after it.

    Call it once the standings are refreshed. The caller commits. Held comments need no call,
    since they show for as long as the marks are published.
    """
    lock_for_writing(db, f"unread marks {course_id_of(db)} {module_id}")
    marked = select(Standing.user_id, Standing.marked_id).where(
        Standing.module == module_id, Standing.marked_id.is_not(None)
    )
    if submission_ids is not None:
        marked = marked.where(Standing.marked_id.in_(submission_ids))
    if rows := [{"user_id": user, "submission_id": key} for user, key in db.execute(marked)]:
        told = UnreadMarks.submission_id.in_({row["submission_id"] for row in rows})
        db.execute(delete(UnreadMarks).where(told))
        db.execute(insert(UnreadMarks), rows)
