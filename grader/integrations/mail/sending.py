"""Works out what a delivery has to say by now, if anything, and sends that."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import credentials, invitations, resets, users
from grader.classroom.accounts.mailboxes import is_made_up, new_link, signs_on
from grader.classroom.conversations import news
from grader.classroom.service import Classroom
from grader.classroom.storage.outbox import Claim, Outcome
from grader.classroom.storage.tables import Delivery, Message, Purpose, Role, User, now
from grader.errors import ServerError, UsageError
from grader.integrations.mail import smtp, wording
from grader.integrations.mail.messages import Letter, Mailbox
from grader.settings import Settings

STALE_AFTER = timedelta(days=3)
QUIET = timedelta(minutes=5)
"""A second mail on the same thing waits until that has been left alone for so long."""


@dataclass(frozen=True)
class _Draft:
    words: wording.Words
    secret: str = ""


def send(server: smtp.MailServer, classroom: Classroom, claimed: Claim) -> Outcome:
    with classroom.sessions() as db:
        if claimed.message in (Message.INVITATION, Message.RESET):
            # A change of address so either comes first, or finds the link and revokes it.
            users.lock_accounts(db)
        user = db.get(User, claimed.user_id)
        if not (user and user.account) or is_made_up(email := user.account.email):
            return Outcome.needless()
        try:
            write = _WRITERS[claimed.message]
            draft = write(classroom.early_viewer(db, user), classroom.settings, claimed)
            if draft is None:
                return Outcome.as_before() if claimed.sent_at else Outcome.needless()
            # The name is a course's word, and a reset is of no course.
            to = Mailbox.of("" if claimed.message == Message.RESET else user.name, email)
        except UsageError as error:
            return Outcome.refused(str(error))
        if now() > claimed.posted_at + STALE_AFTER:
            last = db.scalar(select(Delivery.problem).filter_by(id=claimed.id)) or ""
            return Outcome.refused(f"Given up after {STALE_AFTER.days} days. {last}".strip())
        is_news = claimed.message in (Message.MARKS, Message.ANSWER)
        if is_news and claimed.sent_at and now() < claimed.posted_at + QUIET:
            return Outcome.held("", claimed.posted_at + QUIET)
        db.commit()  # Only now does its link exist.
    try:
        server.send(Letter(to, *draft.words))
    except ServerError as error:
        if draft.secret and not isinstance(error, smtp.UnansweredError):
            with classroom.sessions.begin() as db:
                credentials.redeem(db, draft.secret, Purpose.PASSWORD)
        return _outcome_of(error)
    return Outcome.sent(email)


def _outcome_of(error: ServerError) -> Outcome:
    # A spam filter may quote the link that it dislikes, and staff read this.
    problem = re.sub(r"/welcome/\S*", "/welcome/...", str(error))
    if isinstance(error, smtp.RefusedError):
        return Outcome.refused(problem)
    is_outage = isinstance(error, smtp.OutageError)
    return Outcome.outage(problem) if is_outage else Outcome.try_again(problem)


def _invitation(me: Viewer, settings: Settings, claimed: Claim) -> _Draft | None:
    if me.user.role == Role.DROPPED:
        return None
    way, email = invitations.way_in(me.db, settings, me.user), users.account_of(me.user).email
    secret = invitations.link_for(me.db, me.user, way)
    return _Draft(
        wording.invitation(_letterhead(me, settings), settings, email, way, secret), secret
    )


def _reset(me: Viewer, settings: Settings, claimed: Claim) -> _Draft | None:
    account = users.account_of(me.user)
    is_theirs = claimed.subject == resets.subject_for(account)
    if not (settings.passwords and is_theirs) or resets.has_fresh_link(me.db, account):
        return None
    if signs_on(settings, account.email) and not account.password_hash:
        # A password would be a way round the school's checks, and outlast its account.
        is_told = claimed.sent_at and claimed.sent_at > now() - resets.FRESH
        return None if is_told else _Draft(wording.no_password(settings, account.email))
    secret = new_link(me.db, account, Message.RESET, lifetime=resets.LIFETIME)
    return _Draft(wording.reset(settings, account.email, secret), secret)


def _marks(me: Viewer, settings: Settings, claimed: Claim) -> _Draft | None:
    if not (key := news.with_unread_marks(me, claimed.subject)):
        return None
    module, is_first = me.module(claimed.subject), claimed.sent_at is None
    return _Draft(wording.marks(_letterhead(me, settings), module, key, is_first))


def _answer(me: Viewer, settings: Settings, claimed: Claim) -> _Draft | None:
    if not (module_id := news.module_with_unread_answer(me, claimed.subject)):
        return None
    return _Draft(wording.answer(_letterhead(me, settings), me.module(module_id), claimed.subject))


def _letterhead(me: Viewer, settings: Settings) -> wording.Letterhead:
    return wording.Letterhead(me.title, f"{settings.public_url}/courses/{me.offering.slug}")


_WRITERS: dict[Message, Callable[[Viewer, Settings, Claim], _Draft | None]] = {
    Message.INVITATION: _invitation,
    Message.RESET: _reset,
    Message.MARKS: _marks,
    Message.ANSWER: _answer,
}
