"""The list of conversations, for staff."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Select, func, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.searching import contains, has_word
from grader.classroom.conversations.anonymity import Mask
from grader.classroom.conversations.news import IS_OF_A_STUDENT
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.grades.rules import all_rules
from grader.classroom.storage.tables import (
    Comment,
    Conversation,
    Marking,
    Owner,
    RequestState,
    UnreadComment,
    User,
)

_EXCERPT_CHARS = 200
_MAX_WORDS = 10


class Filter(Input):
    module: Line = ""
    section: Line = ""
    """It keeps every request on a module that is marked anonymously, since it would tell."""
    state: RequestState | None = None
    mine: bool = False
    """Those that the caller marked, or wrote on."""
    q: Line = ""
    """The start of a submission's id. Unless marking is anonymous, also a comment or a student."""
    page: PageNumber = 1


@dataclass(frozen=True)
class Row:
    submission_id: str
    module: str
    state: RequestState
    since: datetime
    asks_regrade: bool
    students: list[str]
    """Empty if the module is marked anonymously."""
    excerpt: str
    is_new: bool
    """The caller has not read all that the students wrote."""


@dataclass(frozen=True)
class Inbox:
    items: list[Row]
    next_page: int | None


def inbox(staff: Viewer, only: Filter) -> Inbox:
    """The open ones, oldest first, and then the others, newest first."""
    anonymous = [key for key, each in all_rules(staff.db).items() if each.policy.anonymous_marking]
    found = _page(staff, _narrowed(staff, only, anonymous), only.page)
    keys = [each.submission_id for each in found[:PAGE_SIZE]]
    owners, asked = defaultdict[str, list[User]](list), defaultdict[str, list[Comment]](list)
    for owner in staff.db.scalars(select(Owner).where(Owner.submission_id.in_(keys))):
        owners[owner.submission_id].append(owner.user)
    by_students = select(Comment).where(Comment.submission_id.in_(keys), ~Comment.by_staff)
    for comment in staff.db.scalars(by_students.order_by(Comment.id)):
        asked[comment.submission_id].append(comment)
    is_unread = select(UnreadComment).filter_by(user_id=staff.user.id, comment_id=Comment.id)
    unread = by_students.with_only_columns(Comment.submission_id).where(is_unread.exists())
    new = set(staff.db.scalars(unread))

    rows = []
    for each in found[:PAGE_SIZE]:
        key = each.submission_id
        # The last may have been deleted since the first query.
        texts = [c.text for c in asked[key] if c.waits] or [c.text for c in asked[key][-1:]] or [""]
        text, names = texts[0], sorted(user.shown_name for user in owners[key])
        if each.module in anonymous:
            text, names = Mask(owners[key]).text(text), []
        text = text[:_EXCERPT_CHARS] + "…" * (len(text) > _EXCERPT_CHARS)
        rows.append(
            Row(
                key, each.module, each.state, each.since, each.asks_regrade, names, text, key in new
            )
        )
    return Inbox(rows, only.page + 1 if len(found) > PAGE_SIZE else None)


def own_conversations(me: Viewer) -> list[Conversation]:
    """A student's latest."""
    own = Conversation.submission_id.in_(select(Owner.submission_id).filter_by(user_id=me.user.id))
    query = select(Conversation).where(own).order_by(Conversation.since.desc())
    return list(me.db.scalars(query.limit(PAGE_SIZE)))


def _page(staff: Viewer, query: Select[Conversation], page: int) -> list[Conversation]:
    """In two parts, each of which an index has in order. One more row says that a page follows."""
    db, skipped, wanted = staff.db, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1
    since, key = Conversation.since, Conversation.submission_id
    waiting = query.where(Conversation.state == RequestState.OPEN)
    found = list(db.scalars(waiting.order_by(since, key).limit(wanted).offset(skipped)))
    skipped -= db.scalars(waiting.with_only_columns(func.count(key))).one()
    others = query.where(Conversation.state != RequestState.OPEN).order_by(since.desc(), key)
    return [*found, *db.scalars(others.limit(wanted - len(found)).offset(max(0, skipped)))]


def _narrowed(staff: Viewer, only: Filter, anonymous: list[str]) -> Select[Conversation]:
    key, is_anonymous = Conversation.submission_id, Conversation.module.in_(anonymous)
    comments = select(Comment.id).where(Comment.submission_id == key)

    def an_owner(condition: ColumnElement[bool]) -> ColumnElement[bool]:
        theirs = select(Owner.submission_id).where(
            Owner.user_id.in_(select(User.id).where(condition))
        )
        return key.in_(theirs)

    query = select(Conversation).where(IS_OF_A_STUDENT)
    if only.module:
        query = query.filter_by(module=staff.module(only.module).id)
    if only.state:
        query = query.filter_by(state=only.state)
    if only.section:
        query = query.where(is_anonymous | an_owner(User.section == only.section))
    if only.mine:
        marked = select(Marking.module).filter_by(submission_id=key, marker_id=staff.user.id)
        query = query.where(marked.exists() | comments.filter_by(author_id=staff.user.id).exists())
    for word in only.q.split()[:_MAX_WORDS]:
        named = an_owner(has_word(word))
        said = comments.where(contains(Comment.text, word)).exists()
        # A search of anonymous text would find the names that its excerpt hides.
        query = query.where(key.startswith(word, autoescape=True) | ~is_anonymous & (named | said))
    return query
