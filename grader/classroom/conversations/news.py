"""What a person has yet to read."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Integer, and_, bindparam, delete, func, insert, or_, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.conversations.reading import shown_since
from grader.classroom.storage import outbox
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import (
    STAFF,
    Comment,
    Conversation,
    Message,
    Owner,
    RequestState,
    Role,
    Standing,
    StoredPolicy,
    Submission,
    UnreadComment,
    UnreadMarks,
    User,
)

_ME = bindparam("me", type_=Integer)
_IS_KNOWN = Submission.module.not_in(bindparam("unknown", expanding=True))
_IS_PUBLISHED = (
    select(StoredPolicy.module)
    .where(StoredPolicy.course_id == Submission.course_id, StoredPolicy.module == Submission.module)
    .where(StoredPolicy.marks_published_at.is_not(None))
    .exists()
)
# Someone who has left the staff still has rows for other people's submissions.
_COMMENTS = (
    select(Comment, Submission)
    .select_from(UnreadComment)
    .join(Comment, Comment.id == UnreadComment.comment_id)
    .join(Submission, Submission.id == Comment.submission_id)
    .join(Owner, and_(Owner.submission_id == Submission.id, Owner.user_id == _ME))
    .where(UnreadComment.user_id == _ME, _IS_KNOWN)
    .where(or_(Comment.sent_at.is_not(None), _IS_PUBLISHED))
)
_MARKS = (
    select(UnreadMarks.at, Submission.id, Submission.module)
    .select_from(UnreadMarks)
    .join(Submission, Submission.id == UnreadMarks.submission_id)
    .where(UnreadMarks.user_id == _ME, _IS_KNOWN, _IS_PUBLISHED)
)
_UNREAD = select(
    _COMMENTS.with_only_columns(func.count()).scalar_subquery()
    + _MARKS.with_only_columns(func.count()).scalar_subquery()
)
IS_OF_A_STUDENT = (
    select(Owner.user_id)
    .join(User, User.id == Owner.user_id)
    .where(Owner.submission_id == Conversation.submission_id, User.role == Role.STUDENT)
    .correlate(Conversation)
    .exists()
)
_OPEN = select(func.count()).where(Conversation.state == RequestState.OPEN, IS_OF_A_STUDENT)


@dataclass(frozen=True)
class News:
    kind: Literal["comment", "answer", "marks"]
    at: datetime
    module: str
    submission_id: str
    comment_id: int | None = None
    author: str = ""
    text: str = ""


def count(me: Viewer) -> int:
    """For a student, what they have not read. For staff, the open requests."""
    found: int = me.db.scalars(_OPEN if me.user.is_staff else _UNREAD, _whose(me)).one()
    return found


def newest(me: Viewer, limit: int) -> list[News]:
    """What is unread on one's own submissions."""
    whose = _whose(me)
    found = [
        News("marks", at, module, key)
        for at, key, module in me.db.execute(_MARKS.order_by(UnreadMarks.at.desc()), whose)
    ]
    rows = me.db.execute(_COMMENTS.order_by(Comment.id.desc()).limit(limit), whose).all()
    answers = select(Comment.answer_id).where(Comment.submission_id.in_({s.id for _, s in rows}))
    answer_ids = set(me.db.scalars(answers))
    found += [
        News(
            "answer" if comment.id in answer_ids else "comment",
            comment.edited_at or shown_since(me, submission, comment) or comment.at,
            submission.module,
            submission.id,
            comment.id,
            comment.author.shown_name,
            comment.text,
        )
        for comment, submission in rows
    ]
    return sorted(found, key=lambda each: each.at, reverse=True)[:limit]


def _whose(me: Viewer) -> dict[str, object]:
    return {"me": me.user.id, "unknown": sorted(me.unknown_modules)}


def unread_among(me: Viewer, comments: list[Comment]) -> set[int]:
    theirs = select(UnreadComment.comment_id).filter_by(user_id=me.user.id)
    these = UnreadComment.comment_id.in_([comment.id for comment in comments])
    return set(me.db.scalars(theirs.where(these))) if comments else set()


def mark_read(me: Viewer, submission: Submission, comment_ids: Collection[int]) -> bool:
    """These comments, and the submission's marks. Whether there was anything to mark."""
    db, marks = me.db, {"user_id": me.user.id, "submission_id": submission.id}
    is_published = me.rules(submission.module).marks_published_at
    has_marks = bool(is_published and db.scalar(select(UnreadMarks.at).filter_by(**marks)))
    if not (has_marks or comment_ids):
        return False  # Most pages so write nothing.
    if has_marks:
        db.execute(delete(UnreadMarks).filter_by(**marks))
    theirs = delete(UnreadComment).filter_by(user_id=me.user.id)
    db.execute(theirs.where(UnreadComment.comment_id.in_(comment_ids)))
    db.commit()
    return True


def announce_comment(db: Session, submission: Submission, comment: Comment) -> None:
    """To the submission's owners, and to staff if a student wrote it."""
    readers = {owner.user_id for owner in submission.owners}
    if not comment.by_staff:
        readers.update(db.scalars(select(User.id).where(User.role.in_(STAFF))))
    db.execute(delete(UnreadComment).filter_by(comment_id=comment.id))
    db.add_all(
        UnreadComment(user_id=key, comment_id=comment.id) for key in readers - {comment.author_id}
    )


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
    if found := dict(db.execute(marked).all()):
        db.execute(delete(UnreadMarks).where(UnreadMarks.submission_id.in_(set(found.values()))))
        rows = [{"user_id": user, "submission_id": key} for user, key in found.items()]
        db.execute(insert(UnreadMarks), rows)
        outbox.post(db, Message.MARKS, found, module_id)


def announce_answer(db: Session, submission: Submission, comment: Comment) -> None:
    """By mail, if the comment answers anything. The caller commits."""
    if any(each.answer_id == comment.id for each in submission.comments):
        owners = [owner.user_id for owner in submission.owners]
        outbox.post(db, Message.ANSWER, owners, submission.id)


def with_unread_marks(me: Viewer, module_id: str) -> str | None:
    """The submission whose marks a student may be mailed of."""
    marked = select(Standing.marked_id).filter_by(user_id=me.user.id, module=module_id)
    unread = _MARKS.with_only_columns(Submission.id).where(Submission.id.in_(marked))
    return me.db.scalar(unread, _whose(me)) if _may_hear_of(me, module_id) else None


def module_with_unread_answer(me: Viewer, submission_id: str) -> str | None:
    """The submission's module, if a student may be mailed of an answer there."""
    answers = select(Comment.answer_id).filter_by(submission_id=submission_id).correlate(None)
    unread = _COMMENTS.with_only_columns(Submission.module).where(Comment.id.in_(answers))
    module_id = me.db.scalar(unread.limit(1), _whose(me))
    return module_id if module_id and _may_hear_of(me, module_id) else None


def _may_hear_of(me: Viewer, module_id: str) -> bool:
    return me.user.role == Role.STUDENT and any(each.id == module_id for each in me.modules())
