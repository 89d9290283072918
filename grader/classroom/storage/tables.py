"""The schema. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import (
    DateTime,
    Dialect,
    Enum,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.grading.report import Status


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    INSTRUCTOR = "instructor"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"


class Purpose(StrEnum):
    API = "api"
    SESSION = "session"
    SIGN_IN = "sign-in"
    PASSWORD = "password"


class Progress(StrEnum):
    PASSED = "passed"
    ASSISTED = "assisted"
    FAILING = "failing"
    BLOCKED = "blocked"
    NOT_STARTED = "not started"


class Review(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REFUSED = "refused"
    HELD = "held"


class Step(StrEnum):
    """What is worked out about a submission after its verdict."""

    LINE = "line"
    SIGNATURE = "signature"
    MUTANT = "mutant"
    KILLS = "kills"


def now() -> datetime:
    return datetime.now(UTC)


class Instant(TypeDecorator[datetime]):
    """A time that is stored as UTC, since SQLite forgets zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {
        datetime: Instant,
        StrEnum: Enum(StrEnum, native_enum=False, length=16),
    }


class User(Table):
    __tablename__ = "users"
    __table_args__ = (Index(None, "role", "name", "email"), Index(None, "role", "section"))

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(String(254), unique=True)
    role: Mapped[Role]
    name: Mapped[str] = mapped_column(String(200), default="")
    section: Mapped[str] = mapped_column(String(200), default="")
    student_id: Mapped[str] = mapped_column(String(200), default="")
    canvas_id: Mapped[str] = mapped_column(String(200), default="")
    login: Mapped[str] = mapped_column(String(254), default="")
    password_hash: Mapped[str | None] = mapped_column(String(200))
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def shown_name(self) -> str:
        return self.name or self.email

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT


class Credential(Table):
    """A token, a session or a link. Only its hash is kept."""

    __tablename__ = "credentials"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    purpose: Mapped[Purpose]
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    label: Mapped[str] = mapped_column(String(200), default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined")


class SignInAttempt(Table):
    """A try at a password that has not succeeded. These are counted to limit guessing."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(String(254), index=True)
    address: Mapped[str] = mapped_column(String(100), index=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)


class Submission(Table):
    __tablename__ = "submissions"
    __table_args__ = (
        UniqueConstraint("user_id", "idempotency_key"),
        Index(None, "user_id", "module", "received_at"),
    )

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    module: Mapped[str] = mapped_column(String(100))
    ref_deps: Mapped[bool]
    seed: Mapped[int]
    idempotency_key: Mapped[str | None] = mapped_column(String(200))
    received_at: Mapped[datetime] = mapped_column(default=now, index=True)
    state: Mapped[State] = mapped_column(default=State.QUEUED, index=True)
    priority: Mapped[int] = mapped_column(default=0)
    tries: Mapped[int] = mapped_column(default=0)

    # Copied from the current result, so that lists need not read reports.
    status: Mapped[Status | None]
    score: Mapped[float | None]
    assisted: Mapped[bool] = mapped_column(default=False)
    blocked_on: Mapped[str] = mapped_column(Text, default="")

    user: Mapped[User] = relationship(lazy="joined")
    files: Mapped[list["SubmittedFile"]] = relationship(order_by="SubmittedFile.position")
    results: Mapped[list["Result"]] = relationship(order_by="Result.id")
    comments: Mapped[list["Comment"]] = relationship(order_by="Comment.id")


UNFINISHED = Submission.state.in_((State.QUEUED, State.RUNNING))


class SubmittedFile(Table):
    """The exact bytes that were sent."""

    __tablename__ = "submitted_files"

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(Text)
    content: Mapped[bytes]


class Result(Table):
    """A submission's report. A regrade adds another, and the last one counts."""

    __tablename__ = "results"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    graded_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[str] = mapped_column(Text)


class Comment(Table):
    __tablename__ = "comments"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    at: Mapped[datetime] = mapped_column(default=now)
    text: Mapped[str] = mapped_column(Text)

    author: Mapped[User] = relationship(lazy="joined")


class StoredPolicy(Table):
    __tablename__ = "policies"

    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    document: Mapped[str] = mapped_column(Text)


class Standing(Table):
    """Where one student stands on one module: their grade, and what staff have set for them."""

    __tablename__ = "standings"
    __table_args__ = (
        Index(None, "module", "progress", "blocked_on", "user_id"),
        Index(None, "progress", "attempts"),
    )

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    extension_days: Mapped[int] = mapped_column(default=0)
    override: Mapped[float | None]
    override_reason: Mapped[str] = mapped_column(Text, default="")

    # Worked out from submissions and policy, so that no page has to read a whole class's work.
    progress: Mapped[Progress] = mapped_column(default=Progress.NOT_STARTED)
    blocked_on: Mapped[str] = mapped_column(Text, default="")
    attempts: Mapped[int] = mapped_column(default=0)
    grade: Mapped[float | None]
    latest_id: Mapped[str | None] = mapped_column(ForeignKey("submissions.id"))
    """The last submission whose tests ran."""

    user: Mapped[User] = relationship()


class LatestFailure(Table):
    """A test that did not pass, or a suspected mutant, in a standing's latest submission."""

    __tablename__ = "marks"  # The name that released databases have.
    __table_args__ = (Index(None, "module", "verdict", "name", "user_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    module: Mapped[str] = mapped_column(String(100), primary_key=True)
    verdict: Mapped[str] = mapped_column(String(16), primary_key=True)
    name: Mapped[str] = mapped_column(String(200), primary_key=True)


class FollowUp(Table):
    """A step that a worker takes when it has no submission to grade, and then its result."""

    __tablename__ = "follow_ups"
    __table_args__ = (Index(None, "urgency", "dated"),)

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    step: Mapped[Step] = mapped_column(primary_key=True)
    dated: Mapped[datetime]
    """The newest goes first. It is its submission's time, until it is sent to the back."""
    not_before: Mapped[datetime | None]
    urgency: Mapped[int]
    """0 once it is done."""
    worker: Mapped[str] = mapped_column(String(100), default="")
    tries: Mapped[int] = mapped_column(default=0)
    document: Mapped[str | None] = mapped_column(Text)


class StoredSignature(Table):
    """How a student's submission fails on the same inputs as everyone else's."""

    __tablename__ = "signatures"
    __table_args__ = (Index(None, "module", "catalog", "key", "is_hole", "explained", "user_id"),)

    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    module: Mapped[str] = mapped_column(String(100))
    catalog: Mapped[str] = mapped_column(String(32))
    """A digest of all in the course that bears on it."""
    key: Mapped[str] = mapped_column(String(32))
    """Its group's. Empty if it fails nothing."""
    is_hole: Mapped[bool]
    """It fails only tests that inform."""
    explained: Mapped[bool]
    """The course's own mutants account for every failure."""
    digests: Mapped[str] = mapped_column(Text)
    failures: Mapped[str] = mapped_column(Text, deferred=True)
    test_to_add: Mapped[str] = mapped_column(Text)
    """For a hole."""


class NamedMistake(Table):
    __tablename__ = "named_mistakes"
    # SQLite would give a withdrawn mistake's id, which open pages still have, to the next.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100), index=True)
    title: Mapped[str] = mapped_column(Text)
    hint: Mapped[str] = mapped_column(Text)

    specimens: Mapped[list["Specimen"]] = relationship(
        lazy="selectin", order_by="Specimen.id", cascade="all, delete"
    )


class Specimen(Table):
    """The member that stands for a named group. So a name outlives a change of the tests."""

    __tablename__ = "specimens"

    id: Mapped[int] = mapped_column(primary_key=True)
    mistake_id: Mapped[int] = mapped_column(ForeignKey("named_mistakes.id"), index=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("signatures.submission_id"), unique=True)
    mutant: Mapped[bytes | None]
    """A member's code without its comments, if it scores students' tests."""

    signature: Mapped[StoredSignature] = relationship(lazy="joined")


class Regrade(Table):
    __tablename__ = "regrades"

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100), index=True)
    started_at: Mapped[datetime] = mapped_column(default=now)
    total: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    errors: Mapped[int] = mapped_column(default=0)
    cancelled: Mapped[bool] = mapped_column(default=False)


class RegradeItem(Table):
    __tablename__ = "regrade_items"
    __table_args__ = (Index(None, "regrade_id", "moved", "position"),)

    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"))
    tries: Mapped[int] = mapped_column(default=0)
    moved: Mapped[bool] = mapped_column(default=False)
    old_score: Mapped[float | None]
    new_score: Mapped[float | None]
    old_grade: Mapped[float | None]
    new_grade: Mapped[float | None]

    submission: Mapped[Submission] = relationship(lazy="joined")


class StoredAudit(Table):
    __tablename__ = "audits"

    id: Mapped[int] = mapped_column(primary_key=True)
    module: Mapped[str] = mapped_column(String(100), index=True)
    course_version: Mapped[str] = mapped_column(String(64))
    document: Mapped[str | None] = mapped_column(Text)


class StoredCourse(Table):
    """A version of the course. The last one that was accepted is in use."""

    __tablename__ = "courses"

    id: Mapped[int] = mapped_column(primary_key=True)
    offered_at: Mapped[datetime] = mapped_column(default=now)
    version: Mapped[str] = mapped_column(String(64), default="")
    review: Mapped[Review] = mapped_column(default=Review.PENDING)
    problem: Mapped[str] = mapped_column(Text, default="")
    """While it is pending, what is being built. Once accepted, why a worker cannot build it."""
    files: Mapped[bytes] = mapped_column(default=b"", deferred=True)
    """A MessagePack map from paths to contents."""


class DataPiece(Table):
    """A piece of a course's data file. Versions of the course share those that they both have."""

    __tablename__ = "data_pieces"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Heartbeat(Table):
    """A worker's sign of life. If it is not renewed in time, others take the worker's jobs."""

    __tablename__ = "heartbeats"

    name: Mapped[str] = mapped_column(String(100), primary_key=True)
    runtime: Mapped[str] = mapped_column(String(20))
    slots: Mapped[int]
    alive_until: Mapped[datetime]


class LogEntry(Table):
    """Something that a member of staff did."""

    __tablename__ = "log"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    actor_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    action: Mapped[str] = mapped_column(Text)

    actor: Mapped[User] = relationship(lazy="joined")
