"""A grade's steps are held to its total, whatever the rules."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import accumulate
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.classroom.grades.arithmetic import ByStaff, Work, work_out
from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.policy import Policy, days_later
from grader.classroom.grades.reading import new_standing
from grader.classroom.grades.record import HistoryEntry, Record
from grader.classroom.grades.rubric import RubricItem
from grader.classroom.grades.rules import Rules
from grader.grading.percent import percent, points
from grader.grading.report import Status
from grader.web.formatting import changes

ZONE = ZoneInfo("America/Chicago")
DUE = datetime(2027, 3, 12, 5, 59, tzinfo=UTC)  # The clocks change two days later.

shares = st.floats(0, 1) | st.sampled_from([0, 1, 1 / 3, 0.12345, 0.99995, 1 - 1e-16])
percents = shares.map(lambda share: 100 * share)
signed = st.floats(-100, 100) | st.integers(-100, 100)
moments = st.integers(-3600, 6 * 86400).map(lambda seconds: DUE + timedelta(seconds=seconds))
policies = st.builds(
    Policy,
    grace_minutes=st.sampled_from([0, 15, 1440]),
    late_until=st.none() | moments,
    late_percent_per_day=percents,
    late_percent_per_hour=st.none() | st.floats(0, 5),
    assisted_counts=st.booleans(),
    tests_percent=percents,
    max_percent=st.sampled_from([100, 110, 200]),
)
deadlines = st.builds(
    Deadline, policies, st.just(ZONE), st.just(DUE), st.integers(0, 2), st.integers(0, 2)
)
works = st.builds(Work, st.none() | shares, st.none() | shares, st.booleans())
marks = st.lists(signed.map(lambda each: RubricItem(id=1, text="A", percent=each)), max_size=4)
by_staff = st.builds(ByStaff, st.just(0) | signed.map(lambda each: each / 100), st.none() | shares)
often = settings(max_examples=200, deadline=None, database=None, derandomize=True)


@often
@given(deadlines, percents, st.none() | works, marks, by_staff, moments)
@example(Deadline(Policy(), ZONE, DUE), 0, None, [], ByStaff(-0.05), DUE)
def test_the_steps_add_up_to_the_grade(deadline, own_tests, work, marks, by_staff, at):
    work = work and replace(work, lateness=deadline.lateness(at))
    steps = work_out(Rules(deadline.policy, own_tests), work, marks, by_staff)
    assert bool(steps) == bool(work or by_staff.adjustment or by_staff.override is not None)
    if not steps:
        return
    grade = steps[-1].total
    running = list(accumulate(step.change for step in steps))
    assert running == pytest.approx([step.total for step in steps], abs=1e-10)
    assert 0 <= grade <= deadline.policy.max_percent / 100
    assert by_staff.override in (None, grade)
    shown = [Decimal(each[:-1].replace("\N{MINUS SIGN}", "-")) for each in changes(steps)]
    assert sum(shown) == Decimal(percent(grade)[:-1])


@often
@given(deadlines, percents, works, marks, by_staff, moments, moments)
def test_later_work_is_never_worth_more(deadline, own_tests, work, marks, by_staff, one, other):
    def grade(deadline, at):
        sent = replace(work, lateness=deadline.lateness(at))
        return work_out(Rules(deadline.policy, own_tests), sent, marks, by_staff)[-1].total

    assert grade(deadline, max(one, other)) <= grade(deadline, min(one, other))
    assert grade(deadline, one) <= grade(deadline.with_late_days(deadline.late_days + 1), one)


def released_scores(policy, extension_days, attempts):
    """As the release before these rules had it."""
    for entry in attempts:
        received = entry.received_at.replace(second=0)
        days = (received.astimezone(ZONE).date() - DUE.astimezone(ZONE).date()).days
        days += received > days_later(DUE, days, ZONE)
        kept = max(0.0, 1 - max(0, days - extension_days) * policy.late_percent_per_day / 100)
        if kept and (policy.assisted_counts or not entry.assisted):
            yield kept * entry.score


@often
@given(
    st.builds(
        Policy,
        late_percent_per_day=percents,
        counts=st.sampled_from(["best", "latest"]),
        assisted_counts=st.booleans(),
    ),
    st.integers(0, 3),
    st.none() | shares,
    st.lists(st.tuples(moments, st.sampled_from(Status), shares, st.booleans()), max_size=5),
)
def test_without_a_new_rule_the_grade_is_the_released_one(policy, days, override, sent):
    history = [HistoryEntry(str(key), *each, "") for key, each in enumerate(sorted(sent))]
    standing = new_standing(1, "M")
    standing.override = override
    deadline = Deadline(policy, ZONE, DUE, days)
    grade = Record(Rules(policy), None, standing, deadline, history).tally().grade

    attempts = [entry for entry in history if entry.status in ("PASS", "FAIL")]
    scores = list(released_scores(policy, days, attempts)) or [0.0]
    if override is not None or not attempts:
        assert grade == override
    elif policy.counts == "latest":
        assert grade == scores[-1]
    else:
        # Of two that differ only by a float's error, the one on time counts.
        assert grade in scores and max(scores) - grade < 2e-12


@pytest.mark.parametrize(
    ("share", "out_of", "shown"),
    [
        (0.9125, 40, "36.5 of 40 points"),
        (0.9999, 1, "0.99 of 1 point"),
        (1.1, 10, "11 of 10 points"),
    ],
)
def test_points_are_never_rounded_up_to_full(share, out_of, shown):
    assert points(share, out_of) == shown
