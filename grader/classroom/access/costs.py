"""What a submission would cost if it were sent now. Pages and `ol` show the same sentences."""

from dataclasses import dataclass, field
from datetime import datetime

from grader.classroom.access.permissions import why_not_submit
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import VisibleStanding
from grader.classroom.grades.deadlines import Lateness
from grader.classroom.grades.late_days import LateDays, days_that_help
from grader.grading.percent import percent
from grader.reports.wording import count


@dataclass(frozen=True)
class Cost:
    refusal: str = ""
    """Why nothing can be sent now. Empty if it can."""
    counts: bool = False
    """Whether it could earn anything."""
    days_late: int = 0
    kept: float = 1
    """The share of its grade that lateness leaves."""
    attempt: int | None = None
    """Which one it is, where they are limited in all."""
    replaces: float | None = None
    """The grade that it replaces even if it is worse."""
    teammates: list[str] = field(default_factory=list)
    late_days_to_spend: int = 0
    """How many on this module, in all, would make it cost least. 0 if more would not help."""
    notes: list[str] = field(default_factory=list)
    """All of that in sentences."""


def cost_of(
    viewer: Viewer,
    standing: VisibleStanding,
    late_days: LateDays,
    at: datetime,
    assisted: bool = False,
) -> Cost:
    if refusal := why_not_submit(viewer, standing):
        return Cost(str(refusal), notes=[str(refusal)])
    if viewer.user.is_staff:
        return Cost(notes=["What staff send is not limited, and not counted."])
    record, policy, tally = standing.record, standing.policy, standing.tally
    lateness, helping = record.deadline.lateness(at), days_that_help(record, late_days, at)
    counts = bool(lateness.kept) and (policy.assisted_counts or not assisted)
    is_overridden = record.standing.override is not None
    notes = [_timing(lateness)] if standing.deadline else []
    if helping:
        more = count(helping - late_days.spent, "late day")
        kept = record.deadline.with_late_days(helping).lateness(at).kept
        gain = "it would lose nothing" if kept == 1 else f"it would keep {percent(kept)}"
        notes.append(f"If you spend {more} of the {late_days.left} that you have left, {gain}.")
    if standing.module.manifest.needs and not policy.assisted_counts:
        notes.append(
            "Assisted work does not count, so this earns nothing."
            if assisted
            else "If the reference stands in for a module that it needs, it earns nothing."
        )
    attempt = None
    if policy.max_attempts and standing.attempts_left:
        allowed = policy.max_attempts + record.extra_attempts
        attempt = allowed - standing.attempts_left + 1
        notes.append(
            f"It uses attempt {attempt} of {allowed}{', the last' * (attempt == allowed)}."
        )
    if standing.attempts_left_today:
        notes.append(f"It uses 1 of {count(standing.attempts_left_today, 'attempt')} left today.")
    replaces = None
    if is_overridden:
        notes.append("Staff have set your grade, so this will not change it.")
    elif policy.counts == "latest" and tally.counted_id and (counts or helping):
        replaces = tally.grade
        then = "it replaces" if counts else "with late days it replaces"
        notes.append(
            f"The latest submission counts, so {then} your {percent(replaces or 0)} even if it "
            "is worse."
        )
    if teammates := [mate.shown_name for mate in record.teammates]:
        notes.append(f"It is sent for {', '.join(teammates)} too: you share attempts and a grade.")
        if policy.max_late_days and (lateness.days or late_days.spent):
            notes.append("Your late days cover only you. Each teammate spends their own.")
    return Cost(
        "", counts, lateness.days, lateness.kept, attempt, replaces, teammates, helping, notes
    )


def _timing(lateness: Lateness) -> str:
    if not lateness.days:
        return "Sent now, it is on time."
    if not lateness.kept:
        return f"Sent now, it earns nothing: {lateness.text[0].lower()}{lateness.text[1:]}."
    return f"Sent now, it is {lateness.text}, so it keeps {percent(lateness.kept)} of its grade."
