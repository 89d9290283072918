"""The class that is there becomes the first course, and each of its people gets an account."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# Each table that gains a course: the indexes that it loses, and those that it gains.
_INDEXES: dict[str, tuple[list[str], list[str]]] = {
    "users": (
        ["role name email", "role section"],
        ["course_id role name email", "course_id role section", "account_id"],
    ),
    "submissions": (
        ["received_at", "state"],
        ["course_id received_at", "course_id module received_at", "state course_id"],
    ),
    "policies": ([], []),
    "standings": (
        ["module progress blocked_on user_id", "progress attempts"],
        [
            "course_id module progress blocked_on user_id",
            "course_id progress attempts",
            "course_id module counted_id marked_id user_id",
            "counted_id",
            "marked_id",
        ],
    ),
    "marks": (["module verdict name user_id"], ["course_id module verdict name user_id"]),
    "signatures": (["module catalog key is_hole explained user_id"], []),
    "named_mistakes": (["module"], ["course_id module"]),
    "regrades": (["module"], ["course_id module"]),
    "audits": (["module"], ["course_id module"]),
    "courses": ([], ["course_id review id"]),
    "log": ([], ["course_id id"]),
}
_NEW_IDS_ONLY = ("named_mistakes", "regrades", "audits", "courses")


def upgrade() -> None:
    _offerings()
    _uploads_and_deleting()
    _accounts()
    _grades()
    _shares()
    _teams()
    for table in _INDEXES:
        _put_in_the_first_course(table)
    group = ["course_id", "module", "catalog", "key", "is_hole", "explained", "user_id"]
    op.create_index("ix_signatures_group", "signatures", [*group, "submission_id"])
    _note_missed_bars()
    _exports()
    _conversations()
    _references_to_people()


def _offerings() -> None:
    _create(
        "offerings",
        _column("id", sa.Integer),
        _column("slug", sa.String(40)),
        _column("title", sa.String(200)),
        _column("term", sa.String(200)),
        sa.Column("timezone", sa.String(100)),
        _column("late_days", sa.Integer),
        _column("own_tests_percent", sa.Double),
        _column("archived", sa.Boolean),
        sa.UniqueConstraint("slug", name=op.f("uq_offerings_slug")),
    )
    # A missed bar cost nothing, and grades that have been given must stay as they are.
    op.execute(
        "INSERT INTO offerings (slug, title, term, late_days, own_tests_percent, archived) "
        "SELECT 'main', '', '', 0, "
        "CASE WHEN EXISTS (SELECT 1 FROM submissions) THEN 0 ELSE 20 END, false"
    )


def _uploads_and_deleting() -> None:
    _add("courses", _column("origin", sa.String(16), "FOLDER"))
    # Without these, deleting each submission would read both tables whole.
    _index("standings", "latest_id")
    _index("regrade_items", "submission_id")


def _accounts() -> None:
    _create(
        "accounts",
        _column("id", sa.Integer),
        _column("email", sa.String(254)),
        sa.Column("password_hash", sa.String(200)),
        sa.Column("password_set_at", sa.DateTime),
        sa.Column("vouched_by", sa.Integer),
        sa.UniqueConstraint("email", name=op.f("uq_accounts_email")),
    )
    op.execute(
        "INSERT INTO accounts (id, email, password_hash) SELECT id, email, password_hash FROM users"
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('accounts', 'id'), max(id)) FROM accounts")
    _add(
        "users",
        sa.Column("account_id", sa.Integer),
        _column("awaits_link", sa.Boolean, sa.false()),
        *(_column(f"extra_{what}", sa.Integer, "0") for what in ("hours", "attempts", "late_days")),
    )
    op.execute("UPDATE users SET account_id = id")
    _add("credentials", sa.Column("issued_by", sa.Integer), sa.Column("issued_in", sa.Integer))
    op.drop_index("ix_credentials_user_id", "credentials")
    op.execute("ALTER TABLE credentials RENAME COLUMN user_id TO account_id")
    with op.batch_alter_table("credentials") as change:
        change.drop_constraint("fk_credentials_user_id", type_="foreignkey")
        change.create_foreign_key("fk_credentials_account_id", "accounts", ["account_id"], ["id"])
    _index("credentials", "account_id")


def _grades() -> None:
    _add("submissions", sa.Column("own_tests", sa.Double), sa.Column("graded_by", sa.String(32)))
    _add(
        "policies",
        sa.Column("is_draft", sa.Boolean),
        _column("rubric", sa.Text, "{}"),
        sa.Column("marks_published_at", sa.DateTime),
        _column("marks_version", sa.Integer, "0"),
    )
    _add(
        "standings",
        sa.Column("extended_to", sa.DateTime),
        _column("extra_attempts", sa.Integer, "0"),
        _column("late_days", sa.Integer, "0"),
        _column("adjustment", sa.Double, "0"),
        sa.Column("counted_id", sa.String(32)),
        sa.Column("marked_id", sa.String(32)),
    )
    _create(
        "markings",
        _column("submission_id", sa.String(32)),
        _column("module", sa.String(100)),
        _column("items", sa.JSON),
        _column("marker_id", sa.Integer),
        _column("saved_at", sa.DateTime),
        _column("version", sa.Integer),
        _column("is_finished", sa.Boolean),
        sa.Column("amended_by", sa.Integer),
        sa.Column("announced_at", sa.DateTime),
        _column("course_id", sa.Integer),
        key="submission_id",
        refers={"submission_id": "submissions", "course_id": "offerings"}
        | dict.fromkeys(("marker_id", "amended_by"), "users"),
    )
    _index("markings", "course_id module")


def _shares() -> None:
    _create(
        "shares",
        _column("user_id", sa.Integer),
        _column("module", sa.String(100)),
        sa.Column("marker_id", sa.Integer),
        sa.Column("claimed_by", sa.Integer),
        sa.Column("claimed_until", sa.DateTime),
        _column("course_id", sa.Integer),
        key="user_id module",
        refers={"course_id": "offerings"}
        | dict.fromkeys(("user_id", "marker_id", "claimed_by"), "users"),
    )
    _index("shares", "course_id module claimed_until")


def _teams() -> None:
    _add("submissions", _column("sender_is_erased", sa.Boolean, sa.false()))
    _create(
        "owners",
        _column("user_id", sa.Integer),
        _column("submission_id", sa.String(32)),
        key="user_id submission_id",
        refers={"user_id": "users", "submission_id": "submissions"},
    )
    op.execute("INSERT INTO owners (user_id, submission_id) SELECT user_id, id FROM submissions")
    _index("owners", "submission_id")
    _create(
        "teams",
        _column("id", sa.Integer),
        _column("module", sa.String(100)),
        _column("name", sa.String(200)),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings"},
    )
    _index("teams", "course_id module")
    _create(
        "team_members",
        _column("user_id", sa.Integer),
        _column("module", sa.String(100)),
        _column("team_id", sa.Integer),
        _column("course_id", sa.Integer),
        key="user_id module",
        refers={"user_id": "users", "team_id": "teams", "course_id": "offerings"},
    )
    _index("team_members", "team_id")
    once = op.f("uq_team_invitations_sender_id_module_invitee_id")
    _create(
        "team_invitations",
        _column("id", sa.Integer),
        _column("module", sa.String(100)),
        _column("sender_id", sa.Integer),
        _column("invitee_id", sa.Integer),
        _column("course_id", sa.Integer),
        sa.UniqueConstraint("sender_id", "module", "invitee_id", name=once),
        refers={"sender_id": "users", "invitee_id": "users", "course_id": "offerings"},
    )
    _index("team_invitations", "invitee_id")


def _put_in_the_first_course(table: str) -> None:
    """SQLite makes a table anew to change it, so each gets all its changes at once."""
    lost, gained = _INDEXES[table]
    for columns in lost:
        op.drop_index(f"ix_{table}_{columns.replace(' ', '_')}", table)
    _add(table, _column("course_id", sa.Integer, "1"))
    options = {"sqlite_autoincrement": table in _NEW_IDS_ONLY}
    with op.batch_alter_table(table, table_kwargs=options) as change:
        change.alter_column("course_id", server_default=None)
        refers = {"course_id": "offerings"}
        if table == "users":
            change.drop_column("password_hash")
            change.drop_constraint("uq_users_email", type_="unique")
            change.create_unique_constraint("uq_users_course_id_email", ["course_id", "email"])
            refers["account_id"] = "accounts"
        elif table == "policies":
            change.drop_constraint("pk_policies", type_="primary")
            change.create_primary_key("pk_policies", ["course_id", "module"])
        elif table == "standings":
            refers |= {"counted_id": "submissions", "marked_id": "submissions"}
        for column, target in refers.items():
            change.create_foreign_key(f"fk_{table}_{column}", target, [column], ["id"])
    for columns in gained:
        _index(table, columns)


def _note_missed_bars() -> None:
    title, database = "Your tests do not meet the bar", op.get_bind()
    current = sa.text(
        "SELECT submission_id, report FROM results WHERE report LIKE :words "
        "AND id IN (SELECT max(id) FROM results GROUP BY submission_id)"
    )
    missed = []
    for key, text in database.execute(current, {"words": f"%{title}%"}):
        report = json.loads(text)
        if any(finding["title"] == title for finding in report["findings"]):
            missed.append({"id": key, "share": (report.get("mutation") or {}).get("score", 0)})
    if missed:
        note = sa.text("UPDATE submissions SET own_tests = :share WHERE id = :id")
        database.execute(note, missed)


def _conversations() -> None:
    _add(
        "comments",
        _column("by_staff", sa.Boolean, sa.true()),
        *(sa.Column(name, sa.DateTime) for name in ("sent_at", "edited_at")),
        *(sa.Column(name, sa.Text) for name in ("html", "file")),
        *(sa.Column(name, sa.Integer) for name in ("file_number", "cell", "line")),
        *(sa.Column(name, sa.Integer) for name in ("thread_id", "answer_id")),
        *(_column(name, sa.Boolean, sa.false()) for name in ("asks_regrade", "is_closed")),
    )
    op.execute("UPDATE comments SET sent_at = at")
    with op.batch_alter_table("comments", table_kwargs={"sqlite_autoincrement": True}) as change:
        change.alter_column("by_staff", server_default=None)
    _index("comments", "author_id submission_id")
    _create(
        "conversations",
        _column("submission_id", sa.String(32)),
        _column("module", sa.String(100)),
        _column("state", sa.String(16)),
        _column("since", sa.DateTime),
        _column("asks_regrade", sa.Boolean),
        _column("course_id", sa.Integer),
        key="submission_id",
        refers={"submission_id": "submissions", "course_id": "offerings"},
    )
    _index("conversations", "course_id state since")
    _index("conversations", "course_id since")
    _create(
        "unread_comments",
        _column("user_id", sa.Integer),
        _column("comment_id", sa.Integer),
        key="user_id comment_id",
        refers={"user_id": "users", "comment_id": "comments"},
    )
    _index("unread_comments", "comment_id")
    _create(
        "unread_marks",
        _column("user_id", sa.Integer),
        _column("submission_id", sa.String(32)),
        _column("at", sa.DateTime),
        key="user_id submission_id",
        refers={"user_id": "users", "submission_id": "submissions"},
    )
    _index("unread_marks", "submission_id")


def _exports() -> None:
    _index("submissions", "status course_id received_at")
    _create(
        "canvas_columns",
        _column("module", sa.String(100)),
        _column("assignment", sa.String(30)),
        _column("course_id", sa.Integer),
        key="course_id module",
        refers={"course_id": "offerings"},
    )
    numbers = ("old_score", "new_score", "old_grade", "new_grade")
    _create(
        "regrade_effects",
        *(_column(name, sa.Integer) for name in ("regrade_id", "user_id", "position")),
        _column("submission_id", sa.String(32)),
        *(sa.Column(name, sa.String(16)) for name in ("old_status", "new_status")),
        *(sa.Column(name, sa.Double) for name in numbers),
        key="regrade_id user_id position",
        refers={"regrade_id": "regrades", "user_id": "users", "submission_id": "submissions"},
    )
    _index("regrade_effects", "submission_id")
    columns = ", ".join(("regrade_id", "user_id", "position", "submission_id", *numbers))
    op.execute(
        f"INSERT INTO regrade_effects ({columns}) SELECT {columns} "
        "FROM regrade_items JOIN submissions ON submissions.id = submission_id WHERE moved"
    )


def _references_to_people() -> None:
    """Without these, deleting each person of a course would read these tables whole."""
    for table, columns in {
        "log": ["actor_id"],
        "markings": ["marker_id", "amended_by"],
        "regrade_effects": ["user_id"],
        "shares": ["marker_id", "claimed_by"],
        "signatures": ["user_id"],
    }.items():
        for column in columns:
            _index(table, column)


def _column(name: str, kind: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def _create(table: str, *parts: Any, key: str = "id", refers: dict[str, str] | None = None) -> None:
    foreign_keys = [
        sa.ForeignKeyConstraint([column], [f"{target}.id"], name=op.f(f"fk_{table}_{column}"))
        for column, target in (refers or {}).items()
    ]
    primary_key = sa.PrimaryKeyConstraint(*key.split(), name=op.f(f"pk_{table}"))
    op.create_table(table, *parts, *foreign_keys, primary_key, sqlite_autoincrement=key == "id")


def _index(table: str, columns: str) -> None:
    op.create_index(op.f(f"ix_{table}_{columns.replace(' ', '_')}"), table, columns.split())
