"""A module's policy: the rules that staff set for dates, attempts, hidden tests and the grade.

A new rule is a field of `Policy` with a default, and an input in
`web/templates/dashboard/policy.html`. It takes effect in `arithmetic.py` or `deadlines.py` if it
changes a grade, or in `permissions.why_not_submit` if it limits a student.
`web/templates/module.html` tells students the rules, and `policy_checks.py` refuses contradictions.
"""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field

from grader.classroom.fields import Line, WholeInput
from grader.errors import UsageError

MAX_SECTIONS = 500


def _in_range(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 2200:
        raise ValueError("the year must be from 2000 to 2199")
    return moment


Moment = Annotated[datetime, AfterValidator(_in_range)]
Count = Annotated[int, Field(ge=1, le=10_000)]


def _end_of_a_lone_date(given: object) -> object:
    is_date = isinstance(given, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", given.strip())
    return f"{str(given).strip()}T23:59" if is_date else given


LastMoment = Annotated[Moment, BeforeValidator(_end_of_a_lone_date)]
Percent = Annotated[float, Field(ge=0, le=100)]


class Policy(WholeInput):
    """Times without an offset are in the course's zone."""

    release_at: Moment | None = None
    due_at: LastMoment | None = None
    section_due_at: Annotated[dict[Line, LastMoment], Field(max_length=MAX_SECTIONS)] = {}
    grace_minutes: Annotated[int, Field(ge=0, le=1440)] = 0
    late_until: LastMoment | None = None
    late_percent_per_day: Percent = 100
    late_percent_per_hour: Percent | None = None
    """If given, it stands in for the one by the day."""
    max_late_days: Annotated[int, Field(ge=0, le=365)] = 0
    max_attempts: Count | None = None
    attempts_per_day: Count | None = None
    counts: Literal["best", "latest"] = "best"
    assisted_counts: bool = True
    hidden_tests: list[Line] = []
    reveal: Literal["never", "after the deadline"] = "never"
    show_reference: bool = False
    show_line: bool = True
    points: Annotated[float, Field(ge=0, le=10**6)] = 100
    tests_percent: Percent = 100
    own_tests_percent: Percent | None = None
    max_percent: Annotated[float, Field(ge=100, le=200)] = 100
    team_size: Annotated[int, Field(ge=1, le=50)] = 1
    teams_formed_by: Literal["students", "staff"] = "students"
    anonymous_marking: bool = False
    request_days: Annotated[int, Field(ge=0, le=365)] = 7

    @property
    def has_deadlines(self) -> bool:
        return bool(self.due_at or self.section_due_at)

    @property
    def late_rate(self) -> tuple[float, Literal["day", "hour"]]:
        """The percent that late work loses, and for each what."""
        hourly = self.late_percent_per_hour
        return (self.late_percent_per_day, "day") if hourly is None else (hourly, "hour")

    @property
    def limits_attempts(self) -> bool:
        return bool(self.max_attempts or self.attempts_per_day)

    def is_released(self, at: datetime) -> bool:
        return self.release_at is None or self.release_at <= at


def to_instant(moment: datetime | None, zone: ZoneInfo) -> datetime | None:
    """Read a time that has no offset in the course's zone, refusing one that is ambiguous."""
    if moment is None or moment.tzinfo:
        return moment
    if moment.replace(tzinfo=zone).utcoffset() != moment.replace(tzinfo=zone, fold=1).utcoffset():
        raise UsageError(
            f"The clocks change in {zone.key} around {moment:%Y-%m-%d %H:%M}, so that time comes "
            "twice or not at all. Choose another."
        )
    return moment.replace(tzinfo=zone).astimezone(UTC)


def day_around(moment: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    midnight = datetime.combine(moment.astimezone(zone).date(), time(), zone)
    return midnight.astimezone(UTC), days_later(midnight, 1, zone)


def days_later(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    # In a zone, Python adds days to the wall clock. Adding 0 would forget a repeated hour.
    return (moment.astimezone(zone) + timedelta(days) if days else moment).astimezone(UTC)
