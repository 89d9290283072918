"""Comparisons. No table that is there changes."""

import importlib

import sqlalchemy as sa

revision = "0007"
down_revision = "0006"

_earlier = importlib.import_module(
    "grader.classroom.storage.migrations.versions.0006_school_systems"
)
_column, _create = _earlier._column, _earlier._create


def upgrade() -> None:
    _create(
        "comparisons",
        _column("id", sa.Integer),
        _column("course_id", sa.Integer),
        _column("module", sa.String(100)),
        _column("started_at", sa.DateTime),
        sa.Column("finished_at", sa.DateTime),
        _column("worker", sa.String(100)),
        _column("tries", sa.Integer),
        _column("problem", sa.Text),
        _column("document", sa.Text),
        refers={"course_id": "offerings"},
        indexes=["course_id module"],
    )
    _create(
        "compared_courses",
        _column("id", sa.Integer),
        _column("course_id", sa.Integer),
        _column("comparison_id", sa.Integer),
        sa.Column("other_id", sa.Integer),
        refers={"course_id": "offerings", "comparison_id": "comparisons", "other_id": "offerings"},
        indexes=["comparison_id", "other_id"],
    )
    _create(
        "compared_works",
        _column("course_id", sa.Integer),
        _column("comparison_id", sa.Integer),
        _column("submission_id", sa.String(32)),
        _column("attempt", sa.String(16)),
        _column("is_compared", sa.Boolean),
        _column("problem", sa.Text),
        key="comparison_id submission_id",
        refers={
            "course_id": "offerings",
            "comparison_id": "comparisons",
            "submission_id": "submissions",
        },
        indexes=["submission_id"],
    )
    _create(
        "known_solutions",
        _column("id", sa.Integer),
        _column("course_id", sa.Integer),
        _column("module", sa.String(100)),
        _column("name", sa.String(200)),
        _column("added_at", sa.DateTime),
        _column("document", sa.Text),
        refers={"course_id": "offerings"},
        indexes=["course_id module"],
    )
    _create(
        "alike_pairs",
        _column("id", sa.Integer),
        _column("course_id", sa.Integer),
        _column("comparison_id", sa.Integer),
        _column("position", sa.Integer),
        _column("submission_id", sa.String(32)),
        _column("other_id", sa.String(32)),
        sa.Column("known_id", sa.Integer),
        _column("document", sa.Text),
        refers={
            "course_id": "offerings",
            "comparison_id": "comparisons",
            "submission_id": "submissions",
            "other_id": "submissions",
            "known_id": "known_solutions",
        },
        indexes=["comparison_id position", "submission_id", "other_id", "known_id"],
    )
