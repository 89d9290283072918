"""Reads each linked course's roster and columns, every hour and when staff ask."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from pydantic import ValidationError
from sqlalchemy import select, update
from sqlalchemy.orm import Session, joinedload

from grader.classroom.accounts import users
from grader.classroom.accounts.identities import MustSignInError
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.tables import (
    CourseLink,
    GradeColumn,
    LinkedMember,
    Offering,
    Role,
    Sending,
    now,
)
from grader.classroom.terms.archiving import refuse_if_archived
from grader.errors import GraderError, UsageError
from grader.integrations.lti import links
from grader.integrations.lti.connection import Connector, PlatformError, TokenError, what_is_wrong
from grader.integrations.lti.deep_linking import RESOURCE_PREFIX
from grader.integrations.lti.members import Members, joined
from grader.integrations.lti.messages import (
    COLUMN_SCOPES,
    ROSTER_SCOPE,
    ColumnPage,
    Person,
    RosterPage,
)
from grader.integrations.lti.platforms import registration_of

EVERY, AFTER_A_FAILURE = timedelta(hours=1), timedelta(minutes=10)
MAX_ROWS = 20_000
_A_CLASS = 5
_COLUMN = "application/vnd.ims.lis.v2.lineitem+json"
_ROSTER = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_COLUMNS = "application/vnd.ims.lis.v2.lineitemcontainer+json"

_log = logging.getLogger(__name__)


def sync_what_is_due(service: Service) -> None:
    is_due = CourseLink.sync_due_at <= now()
    with service.sessions() as db:
        due = select(CourseLink.course_id).join(Offering).where(is_due, ~Offering.archived)
        course_ids = set(db.scalars(due))
    for classroom in map(service.classroom, course_ids):
        retry_at = now() + AFTER_A_FAILURE
        with classroom.sessions.begin() as db:
            # Of several servers one gets it, and if that one dies it is due again soon.
            taking = update(CourseLink).where(is_due).values(sync_due_at=retry_at)
            if not db.scalars(taking.returning(CourseLink.id)).all():
                continue
            syncs = [_Sync(classroom, db, link) for link in links.of_the_course(db)]
        # Someone who has moved to another linked section must not be dropped in between.
        has_all = [each.attempt("The roster", each.enrol) for each in syncs]
        for each in syncs:
            if all(has_all):
                each.attempt("The roster", each.drop)
            each.attempt("The columns", each.read_columns)
            each.finish(retry_at)


class _Sync:
    def __init__(self, classroom: Classroom, db: Session, link: CourseLink) -> None:
        self._classroom, self._link = classroom, link
        self._connector = Connector(registration_of(db, link.platform))
        self._course = classroom.courses.current(db)
        self._problems: list[str] = []
        self._left_out: list[str] = []
        self._gone: list[str] = []

    def attempt(self, what: str, step: Callable[[], None]) -> bool:
        try:
            step()
        except ValidationError as error:
            cause = what_is_wrong(error)
        except GraderError as error:
            cause = str(error)
        except Exception:
            _log.exception("sync failed", extra={"link": self._link.id})
            cause = "the grader itself failed, and the server's log has the cause"
        else:
            return True
        self._problems.append(f"{what} could not be synced: {cause.rstrip('.')}.")
        return False

    def finish(self, retry_at: datetime) -> None:
        self._connector.http.close()
        this = update(CourseLink).filter_by(id=self._link.id)
        with self._classroom.sessions.begin() as db:
            db.execute(this.values(sync_problem=" ".join(self._problems), left_out=self._left_out))
            if not self._problems:
                db.execute(this.values(synced_at=now()))
                db.execute(this.filter_by(sync_due_at=retry_at).values(sync_due_at=now() + EVERY))

    def enrol(self) -> None:
        if not self._link.roster_url:
            return
        with self._classroom.sessions() as db:
            # Read first, so that nobody who launches while the pages come seems to have left.
            theirs = select(LinkedMember).filter_by(link_id=self._link.id)
            known = {
                m.subject: m for m in db.scalars(theirs.options(joinedload(LinkedMember.user)))
            }
            intact = joined(db, self._link) & known.keys()
        people = self._people()
        self._gone = [k for k, m in known.items() if m.role != Role.DROPPED and k not in people]
        self._apply(
            [
                partial(self._enrol, person)
                for subject, person in people.items()
                if not (subject in intact and _is_up_to_date(known[subject], person))
            ]
        )
        # At the end of a term a platform may list its staff alone, before the grades are final.
        students = [m for m in known.values() if m.role == m.user.role == Role.STUDENT]
        if len(students) >= _A_CLASS and all(p.role != Role.STUDENT for p in people.values()):
            raise PlatformError(
                "it lists no student any more, so nobody was dropped. If they have all left, "
                "drop them here, or remove the link.",
                200,
            )

    def drop(self) -> None:
        self._apply([partial(self._drop, subject) for subject in self._gone])

    def _apply(self, steps: Sequence[Callable[[Session, Members], None]]) -> None:
        # A transaction for several people would take its locks out of order, and could deadlock.
        for step in steps:
            with self._classroom.sessions.begin() as db:
                refuse_if_archived(db)
                users.lock_accounts(db)
                step(db, Members(db, self._course, links.get(db, self._link.id)))

    def _people(self) -> dict[str, Person]:
        """Those who have a role, from every page or from none."""
        pages = self._connector.pages(ROSTER_SCOPE, self._link.roster_url, _ROSTER)
        rows = (each for page in pages for each in RosterPage.model_validate(page).members)
        people: dict[str, Person] = {}
        for count, person in enumerate(rows):
            if count == MAX_ROWS:
                raise PlatformError(f"it has more than {MAX_ROWS:,} people.", 200)
            if person.role != Role.DROPPED:
                earlier = people.get(person.user_id, person)
                people[person.user_id] = person
                person.roles = sorted({*earlier.roles, *person.roles})
        if not people:
            raise PlatformError(
                "it lists no student and no instructor, so nobody was dropped.", 200
            )
        return people

    def _enrol(self, person: Person, db: Session, members: Members) -> None:
        who = person.full_name or person.user_id
        try:
            members.enrol(person)
        except UsageError as error:
            cure = " They can join it at their first launch." * isinstance(error, MustSignInError)
            self._left_out.append(f"{who}: {error}{cure}")

    def _drop(self, subject: str, db: Session, members: Members) -> None:
        if member := db.get(LinkedMember, (self._link.id, subject)):
            members.set_role(member, Role.DROPPED)

    def read_columns(self) -> None:
        scope = next((each for each in COLUMN_SCOPES if each in self._link.grade_scopes), None)
        if not (scope and self._link.columns_url):
            return
        with self._classroom.sessions() as db:
            filled = select(GradeColumn.url).where(GradeColumn.sending != Sending.NONE)
            unlisted = set(db.scalars(filled.filter_by(link_id=self._link.id)))
        pages = self._connector.pages(scope, self._link.columns_url, _COLUMNS)
        rows = (each for page in pages for each in ColumnPage.of(page).content)
        modules = {RESOURCE_PREFIX + key: key for key in self._course.modules}
        for column in list(islice(rows, MAX_ROWS)):
            unlisted.discard(column.id)
            with self._classroom.sessions.begin() as db:
                link = links.get(db, self._link.id)
                # A launch may have named another module since the column was made.
                known = links.column_at(db, link, column.id)
                if module_id := known.module if known else modules.get(column.resource_id):
                    links.note_column(db, link, module_id, column.id, column.label)
        for url in unlisted:
            if self._is_deleted(scope, url):
                with self._classroom.sessions.begin() as db:
                    links.forget_column(db, links.get(db, self._link.id), url)

    def _is_deleted(self, scope: str, url: str) -> bool:
        """The list may only spell a column's URL in another way than a launch did."""
        try:
            self._connector.make_service_request([scope], url, accept=_COLUMN)
        except PlatformError as error:
            return error.status in (404, 410) and not isinstance(error, TokenError)
        return False


def _is_up_to_date(member: LinkedMember, person: Person) -> bool:
    return member.role == person.role and person.full_name in ("", member.user.name)
