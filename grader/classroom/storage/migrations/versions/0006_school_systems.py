"""Identities, the outbox, learning systems and comparisons. No table that is there changes."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _create(
        "handshakes",
        _column("digest", sa.String(64)),
        _column("kind", sa.String(30)),
        _column("facts", sa.JSON),
        _column("address", sa.String(100)),
        _column("expires_at", sa.DateTime),
        key="digest",
        indexes=["address", "expires_at"],
    )
    _create(
        "platforms",
        _column("id", sa.Integer),
        _column("name", sa.String(100)),
        _column("issuer", sa.String(500)),
        _column("client_id", sa.String(255)),
        _column("deployments", sa.JSON),
        _column("auth_url", sa.Text),
        _column("token_url", sa.Text),
        _column("token_audience", sa.Text),
        _column("keys_url", sa.Text),
        _column("domains", sa.JSON),
        unique=["issuer client_id", "name"],
    )
    _create(
        "signing_keys",
        _column("id", sa.Integer),
        _column("public", sa.Text),
        _column("secret", sa.Text),
    )
    _create(
        "comparisons",
        _column("id", sa.Integer),
        _column("module", sa.String(100)),
        _column("started_at", sa.DateTime),
        sa.Column("finished_at", sa.DateTime),
        _column("worker", sa.String(100)),
        _column("tries", sa.Integer),
        _column("problem", sa.Text),
        _column("document", sa.Text),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings"},
        indexes=["course_id module"],
    )
    _create(
        "identities",
        _column("id", sa.Integer),
        _column("account_id", sa.Integer),
        _column("issuer", sa.String(800)),
        _column("subject", sa.String(255)),
        _column("proven_email", sa.String(254)),
        sa.Column("issued_by", sa.Integer),
        _column("created_at", sa.DateTime),
        refers={"account_id": "accounts"},
        unique=["issuer subject"],
        indexes=["account_id"],
    )
    _create(
        "known_solutions",
        _column("id", sa.Integer),
        _column("module", sa.String(100)),
        _column("name", sa.String(200)),
        _column("added_at", sa.DateTime),
        _column("document", sa.Text),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings"},
        indexes=["course_id module"],
    )
    _create(
        "compared_courses",
        _column("id", sa.Integer),
        _column("comparison_id", sa.Integer),
        sa.Column("other_id", sa.Integer),
        _column("course_id", sa.Integer),
        refers={"comparison_id": "comparisons", "course_id": "offerings", "other_id": "offerings"},
        indexes=["comparison_id", "other_id"],
    )
    _create(
        "course_links",
        _column("id", sa.Integer),
        _column("platform_id", sa.Integer),
        _column("context", sa.String(255)),
        _column("title", sa.String(200)),
        sa.Column("linked_by", sa.Integer),
        _column("roster_url", sa.Text),
        _column("columns_url", sa.Text),
        _column("grade_scopes", sa.JSON),
        sa.Column("sync_due_at", sa.DateTime),
        sa.Column("synced_at", sa.DateTime),
        _column("sync_problem", sa.Text),
        _column("left_out", sa.JSON),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings", "linked_by": "users", "platform_id": "platforms"},
        unique=["platform_id context"],
        indexes=["course_id", "linked_by"],
    )
    _create(
        "deliveries",
        _column("id", sa.Integer),
        _column("user_id", sa.Integer),
        _column("message", sa.String(16)),
        _column("subject", sa.String(100)),
        _column("posted_at", sa.DateTime),
        _column("posts", sa.Integer),
        _column("state", sa.String(16)),
        sa.Column("due_at", sa.DateTime),
        _column("tries", sa.Integer),
        _column("problem", sa.Text),
        _column("courier", sa.String(40)),
        sa.Column("claimed_until", sa.DateTime),
        sa.Column("sent_at", sa.DateTime),
        _column("receipt", sa.Text),
        _column("is_in_doubt", sa.Boolean),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings", "user_id": "users"},
        unique=["user_id message subject"],
        indexes=["courier", "course_id message subject state", "due_at"],
    )
    _create(
        "alike_pairs",
        _column("id", sa.Integer),
        _column("comparison_id", sa.Integer),
        _column("position", sa.Integer),
        _column("submission_id", sa.String(32)),
        _column("other_id", sa.String(32)),
        sa.Column("known_id", sa.Integer),
        _column("document", sa.Text),
        _column("course_id", sa.Integer),
        refers={
            "comparison_id": "comparisons",
            "course_id": "offerings",
            "known_id": "known_solutions",
            "other_id": "submissions",
            "submission_id": "submissions",
        },
        indexes=["comparison_id position", "known_id", "other_id", "submission_id"],
    )
    _create(
        "compared_works",
        _column("comparison_id", sa.Integer),
        _column("submission_id", sa.String(32)),
        _column("attempt", sa.String(16)),
        _column("is_compared", sa.Boolean),
        _column("problem", sa.Text),
        _column("course_id", sa.Integer),
        key="comparison_id submission_id",
        refers={
            "comparison_id": "comparisons",
            "course_id": "offerings",
            "submission_id": "submissions",
        },
        indexes=["submission_id"],
    )
    _create(
        "grade_columns",
        _column("id", sa.Integer),
        _column("link_id", sa.Integer),
        _column("module", sa.String(100)),
        _column("url", sa.Text),
        _column("label", sa.String(200)),
        _column("sending", sa.String(16)),
        _column("course_id", sa.Integer),
        refers={"course_id": "offerings", "link_id": "course_links"},
        indexes=["course_id module", "link_id"],
    )
    _create(
        "linked_members",
        _column("link_id", sa.Integer),
        _column("subject", sa.String(255)),
        _column("user_id", sa.Integer),
        _column("role", sa.String(16)),
        key="link_id subject",
        refers={"link_id": "course_links", "user_id": "users"},
        indexes=["user_id"],
    )


def _column(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _create(
    table: str,
    *columns: sa.Column[Any],
    key: str = "id",
    refers: dict[str, str] | None = None,
    unique: Sequence[str] = (),
    indexes: Sequence[str] = (),
) -> None:
    def name(prefix: str, names: str) -> str:
        return op.f("_".join([prefix, table, *names.split()]))

    op.create_table(
        table,
        *columns,
        sa.PrimaryKeyConstraint(*key.split(), name=name("pk", "")),
        *(
            sa.ForeignKeyConstraint([column], [f"{target}.id"], name=name("fk", column))
            for column, target in (refers or {}).items()
        ),
        *(sa.UniqueConstraint(*each.split(), name=name("uq", each)) for each in unique),
        sqlite_autoincrement=key == "id",
    )
    for each in indexes:
        op.create_index(name("ix", each), table, each.split())
