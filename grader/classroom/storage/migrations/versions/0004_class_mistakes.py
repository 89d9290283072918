import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    steps = ("LINE", "SIGNATURE", "MUTANT", "KILLS")
    step = sa.Enum(*steps, name="step", native_enum=False, length=16)
    op.create_table(
        "follow_ups",
        sa.Column("submission_id", sa.String(length=32), nullable=False),
        sa.Column("step", step, nullable=False),
        sa.Column("dated", sa.DateTime(), nullable=False),
        sa.Column("not_before", sa.DateTime(), nullable=True),
        sa.Column("urgency", sa.Integer(), nullable=False),
        sa.Column("worker", sa.String(length=100), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("document", sa.Text(), nullable=True),
        _refers("follow_ups", "submission_id", "submissions.id"),
        sa.PrimaryKeyConstraint("submission_id", "step", name=op.f("pk_follow_ups")),
    )
    _index("follow_ups", "urgency", "dated")
    op.create_table(
        "signatures",
        sa.Column("submission_id", sa.String(length=32), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("module", sa.String(length=100), nullable=False),
        sa.Column("catalog", sa.String(length=32), nullable=False),
        sa.Column("key", sa.String(length=32), nullable=False),
        sa.Column("is_hole", sa.Boolean(), nullable=False),
        sa.Column("explained", sa.Boolean(), nullable=False),
        sa.Column("digests", sa.Text(), nullable=False),
        sa.Column("failures", sa.Text(), nullable=False),
        sa.Column("test_to_add", sa.Text(), nullable=False),
        _refers("signatures", "submission_id", "submissions.id"),
        _refers("signatures", "user_id", "users.id"),
        sa.PrimaryKeyConstraint("submission_id", name=op.f("pk_signatures")),
    )
    _index("signatures", "module", "catalog", "key", "is_hole", "explained", "user_id")
    op.create_table(
        "named_mistakes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("module", sa.String(length=100), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_named_mistakes")),
        sqlite_autoincrement=True,
    )
    _index("named_mistakes", "module")
    op.create_table(
        "specimens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("mistake_id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.String(length=32), nullable=False),
        sa.Column("mutant", sa.LargeBinary(), nullable=True),
        _refers("specimens", "mistake_id", "named_mistakes.id"),
        _refers("specimens", "submission_id", "signatures.submission_id"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_specimens")),
        sa.UniqueConstraint("submission_id", name=op.f("uq_specimens_submission_id")),
    )
    _index("specimens", "mistake_id")


def _refers(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"))


def _index(table: str, *columns: str) -> None:
    op.create_index(op.f(f"ix_{table}_{'_'.join(columns)}"), table, list(columns))
