"""The schema. A change here needs a migration; a test compares the two."""

from grader.classroom.storage.tables.base import InCourse, Instant, Table, now
from grader.classroom.storage.tables.comments import (
    Comment,
    Conversation,
    RequestState,
    UnreadComment,
    UnreadMarks,
)
from grader.classroom.storage.tables.courses import (
    FIRST_COURSE,
    DataPiece,
    Offering,
    Origin,
    Review,
    StoredCourse,
)
from grader.classroom.storage.tables.exports import CanvasColumn
from grader.classroom.storage.tables.grades import (
    LatestFailure,
    Marking,
    Progress,
    Share,
    Standing,
    StoredPolicy,
)
from grader.classroom.storage.tables.identities import Handshake, Identity
from grader.classroom.storage.tables.jobs import (
    Heartbeat,
    Regrade,
    RegradeEffect,
    RegradeItem,
    StoredAudit,
)
from grader.classroom.storage.tables.lti import (
    CourseLink,
    GradeColumn,
    LinkedMember,
    Platform,
    SigningKey,
)
from grader.classroom.storage.tables.mistakes import (
    FollowUp,
    NamedMistake,
    Specimen,
    Step,
    StoredSignature,
)
from grader.classroom.storage.tables.outbox import MAIL, Delivery, DeliveryState, Message
from grader.classroom.storage.tables.people import (
    EARLIER_TERMS,
    STAFF,
    Account,
    Credential,
    LogEntry,
    Purpose,
    Role,
    SignInAttempt,
    User,
)
from grader.classroom.storage.tables.submissions import (
    UNFINISHED,
    Owner,
    Result,
    State,
    Submission,
    SubmittedFile,
)
from grader.classroom.storage.tables.teams import Team, TeamInvitation, TeamMember

__all__ = [
    "EARLIER_TERMS",
    "FIRST_COURSE",
    "MAIL",
    "STAFF",
    "UNFINISHED",
    "Account",
    "CanvasColumn",
    "Comment",
    "Conversation",
    "CourseLink",
    "Credential",
    "DataPiece",
    "Delivery",
    "DeliveryState",
    "FollowUp",
    "GradeColumn",
    "Handshake",
    "Heartbeat",
    "Identity",
    "InCourse",
    "Instant",
    "LatestFailure",
    "LinkedMember",
    "LogEntry",
    "Marking",
    "Message",
    "NamedMistake",
    "Offering",
    "Origin",
    "Owner",
    "Platform",
    "Progress",
    "Purpose",
    "Regrade",
    "RegradeEffect",
    "RegradeItem",
    "RequestState",
    "Result",
    "Review",
    "Role",
    "Share",
    "SignInAttempt",
    "SigningKey",
    "Specimen",
    "Standing",
    "State",
    "Step",
    "StoredAudit",
    "StoredCourse",
    "StoredPolicy",
    "StoredSignature",
    "Submission",
    "SubmittedFile",
    "Table",
    "Team",
    "TeamInvitation",
    "TeamMember",
    "UnreadComment",
    "UnreadMarks",
    "User",
    "now",
]
