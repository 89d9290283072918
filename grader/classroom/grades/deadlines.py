"""One student's deadline, and what work costs that comes after it.

Days are calendar days in the course's zone, which may have 23 or 25 hours.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from grader.classroom.grades.policy import Policy, days_later
from grader.classroom.storage.tables import Standing, User
from grader.reports.wording import count


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    """Each day that has begun counts."""
    kept: float = 1
    """The share of a grade that is left."""
    text: str = ""


@dataclass(frozen=True)
class Deadline:
    policy: Policy
    zone: ZoneInfo
    start: datetime | None
    """Before whole days are added."""
    extension_days: int = 0
    late_days: int = 0

    @property
    def due_at(self) -> datetime | None:
        days = self.extension_days + self.late_days
        return self.start and days_later(self.start, days, self.zone)

    @property
    def last_at(self) -> datetime | None:
        """The policy's last date for late work, which never cuts an extension short."""
        due_at, late_until = self.due_at, self.policy.late_until
        return due_at and late_until and max(due_at, late_until)

    @property
    def with_all_late_days(self) -> "Deadline":
        return replace(self, late_days=max(self.late_days, self.policy.max_late_days))

    def lateness(self, received: datetime) -> Lateness:
        policy, start = self.policy, self.start
        received = received.astimezone(UTC) - timedelta(minutes=policy.grace_minutes)
        if start is None or received <= start:
            return Lateness()
        moment = _as_exact_as(start, received)
        days = (moment.astimezone(self.zone).date() - start.astimezone(self.zone).date()).days
        days += moment > days_later(start, days, self.zone)
        days -= self.extension_days + self.late_days
        if days <= 0:
            return Lateness()
        if (last := self.last_at) and _as_exact_as(last, received) > last:
            return Lateness(days, 0, "Received after the last date for late work")
        unit, units, percent = "day", days, policy.late_percent_per_day
        if policy.late_percent_per_hour is not None:
            units = math.ceil((moment - (self.due_at or start)) / timedelta(hours=1))
            unit, percent = "hour", policy.late_percent_per_hour
        rate = "and late work does not count" if percent == 100 else f"at {percent:g}% each"
        return Lateness(
            days, max(0.0, 1 - units * percent / 100), f"{count(units, unit)} late, {rate}"
        )

    def is_over(self, at: datetime) -> bool:
        """No work can be on time any more, whatever late days are spent."""
        return bool(self.with_all_late_days.lateness(at).days)

    def is_closed(self, at: datetime) -> bool:
        """No work can earn anything any more."""
        return not self.with_all_late_days.lateness(at).kept


def deadline_of(policy: Policy, zone: ZoneInfo, user: User, standing: Standing) -> Deadline:
    start = policy.section_due_at.get(user.section, policy.due_at)
    if start is not None:
        start = max(start, standing.extended_to or start).astimezone(UTC)
        start += timedelta(hours=user.extra_hours)
    return Deadline(policy, zone, start, standing.extension_days, standing.late_days)


def shared(own: Deadline, team: Iterable[Deadline]) -> Deadline:
    """A team has the latest deadline that staff have given any member. Late days are one's own."""
    given = (replace(each, late_days=0) for each in (own, *team))
    latest = max(given, key=lambda each: each.due_at or datetime.max.replace(tzinfo=UTC))
    return replace(latest, late_days=own.late_days)


def _as_exact_as(limit: datetime, received: datetime) -> datetime:
    """All of the minute that a limit names is within it, or of the second if it names one."""
    second = received.second if limit.second or limit.microsecond else 0
    return received.replace(second=second, microsecond=0)
