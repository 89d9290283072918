"""One student's deadline, and what work costs that comes after it.

Days are calendar days in the course's zone, which may have 23 or 25 hours.
"""

import math
from bisect import bisect_left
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
    by: str = ""
    """Such as "3 hours", in the unit of the penalty. Empty past the last date."""


@dataclass(frozen=True)
class Deadline:
    policy: Policy
    zone: ZoneInfo
    start: datetime | None
    """Before whole days are added."""
    extension_days: int = 0
    late_days: int = 0
    teammates_late_days: int = 0
    """The most that one of them has spent. Work that is sent for them is on time that long."""

    @property
    def given_at(self) -> datetime | None:
        """The deadline that staff have given, without late days."""
        return self.start and days_later(self.start, self.extension_days, self.zone)

    @property
    def last_at(self) -> datetime | None:
        """The policy's last date. It cuts late days short, but never an extension."""
        given_at, late_until = self.given_at, self.policy.late_until
        return given_at and late_until and max(given_at, late_until)

    @property
    def due_at(self) -> datetime | None:
        if self.start is None:
            return None
        moved = days_later(self.start, self.extension_days + self.late_days, self.zone)
        return min(moved, self.last_at or moved)

    @property
    def useful_late_days(self) -> int:
        """As many as the policy allows, less those that would move nothing."""
        days = range(self.policy.max_late_days + 1)
        furthest = self.with_late_days(days[-1]).due_at
        return bisect_left(days, True, key=lambda n: self.with_late_days(n).due_at == furthest)

    def with_late_days(self, days: int) -> "Deadline":
        return replace(self, late_days=days)

    @property
    def with_all_late_days(self) -> "Deadline":
        spent = max(self.late_days, self.teammates_late_days)
        return self.with_late_days(max(spent, self.policy.max_late_days))

    def lateness(self, received: datetime) -> Lateness:
        policy, start = self.policy, self.start
        received = received.astimezone(UTC) - timedelta(minutes=policy.grace_minutes)
        if start is None or received <= start:
            return Lateness()
        moment = _as_exact_as(start, received)
        days = (moment.astimezone(self.zone).date() - start.astimezone(self.zone).date()).days
        days += moment > days_later(start, days, self.zone)
        days -= self.extension_days + self.late_days
        if (last := self.last_at) and _as_exact_as(last, received) > last:
            return Lateness(max(days, 1), 0, "After the last date for late work")
        if days <= 0:
            return Lateness()
        (percent, unit), units = policy.late_rate, days
        if unit == "hour":
            units = math.ceil((moment - (self.due_at or start)) / timedelta(hours=1))
        rate = "and late work does not count" if percent == 100 else f"at {percent:g}% each"
        by = count(units, unit)
        return Lateness(days, max(0.0, 1 - units * percent / 100), f"{by} late, {rate}", by)

    def is_over(self, at: datetime) -> bool:
        """No work can be on time any more, whatever late days are spent."""
        return bool(self.with_all_late_days.lateness(at).days)

    def is_closed(self, at: datetime) -> bool:
        """No work can earn anything any more."""
        return not self.with_all_late_days.lateness(at).kept


def deadline_of(policy: Policy, zone: ZoneInfo, user: User, standing: Standing) -> Deadline:
    """Of an extension by days and one to a time, the later holds. Extra hours add to either."""

    def from_(start: datetime | None, days: int) -> Deadline:
        moved = start and start.astimezone(UTC) + timedelta(hours=user.extra_hours)
        return Deadline(policy, zone, moved, days, standing.late_days)

    own = from_(policy.section_due_at.get(user.section, policy.due_at), standing.extension_days)
    return max(own, from_(standing.extended_to, 0), key=_given) if standing.extended_to else own


def shared(own: Deadline, team: Iterable[Deadline]) -> Deadline:
    """A team has the latest deadline that staff have given any member. Late days are one's own."""
    others = list(team)
    theirs = max((each.late_days for each in others), default=0)
    latest = max([own, *others], key=_given)
    return replace(latest, late_days=own.late_days, teammates_late_days=theirs)


def _given(deadline: Deadline) -> datetime:
    return deadline.given_at or datetime.max.replace(tzinfo=UTC)


def _as_exact_as(limit: datetime, received: datetime) -> datetime:
    """All of the minute that a limit names is within it, or of the second if it names one."""
    second = received.second if limit.second or limit.microsecond else 0
    return received.replace(second=second, microsecond=0)
