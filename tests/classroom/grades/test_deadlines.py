from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from grader.classroom.access.hiding import hidden_from
from grader.classroom.grades.deadlines import deadline_of, shared
from grader.classroom.grades.policy import Policy, to_instant

CHICAGO = ZoneInfo("America/Chicago")


def at(moment):
    return to_instant(datetime.fromisoformat(f"2027-{moment}"), CHICAGO)


def deadline(section="", extra_hours=0, extended_to=None, extension_days=0, late_days=0, **rules):
    policy = Policy(**{"due_at": at("01-10 12:00"), "late_percent_per_day": 10} | rules)
    standing = SimpleNamespace(
        extended_to=extended_to, extension_days=extension_days, late_days=late_days
    )
    user = SimpleNamespace(section=section, extra_hours=extra_hours)
    return deadline_of(policy, CHICAGO, user, standing)


LAST = {"late_until": at("01-12 06:00")}
HOURLY = {"late_percent_per_hour": 2}
SECTIONS = {"section_due_at": {"B": at("01-12 09:00"), "C": at("01-09 09:00")}}
SPRING, AUTUMN = {"due_at": at("03-13 12:00")}, {"due_at": at("11-06 12:00")}


@pytest.mark.parametrize(
    ("rules", "last_moment", "kept", "kept_a_second_later"),
    [
        ({}, "01-10 12:00", 1, 0.9),
        ({"grace_minutes": 15}, "01-10 12:15", 1, 0.9),
        ({"grace_minutes": 15}, "01-11 12:15", 0.9, 0.8),
        (LAST, "01-12 06:00", 0.8, 0),
        (LAST | {"grace_minutes": 5}, "01-12 06:05", 0.8, 0),
        (LAST | {"extension_days": 3}, "01-13 12:00", 1, 0),
        (LAST | {"late_days": 3}, "01-12 06:00", 1, 0),
        ({"late_days": 2}, "01-12 12:00", 1, 0.9),
        (HOURLY, "01-10 12:00", 1, 0.98),
        (HOURLY, "01-10 13:00", 0.98, 0.96),
        (HOURLY, "01-12 13:00", 0.02, 0),
        (HOURLY | {"late_days": 1}, "01-11 13:00", 0.98, 0.96),
        (SECTIONS | {"section": "A"}, "01-10 12:00", 1, 0.9),
        (SECTIONS | {"section": "B"}, "01-12 09:00", 1, 0.9),
        (SECTIONS | {"section": "C"}, "01-09 09:00", 1, 0.9),
        (SECTIONS | {"due_at": None, "extended_to": at("01-11 08:00")}, "12-01 00:00", 1, 1),
        ({"extended_to": at("01-11 08:30")}, "01-11 08:30", 1, 0.9),
        ({"extended_to": at("01-09 08:30")}, "01-10 12:00", 1, 0.9),
        ({"extended_to": at("01-11 08:30"), "extension_days": 2}, "01-12 12:00", 1, 0.9),
        ({"extended_to": at("01-14 08:30"), "extension_days": 2}, "01-14 08:30", 1, 0.9),
        ({"extra_hours": 36}, "01-12 00:00", 1, 0.9),
        (
            {"extra_hours": 2, "extended_to": at("01-11 08:30"), "late_days": 1},
            "01-12 10:30",
            1,
            0.9,
        ),
        (SPRING | {"late_days": 1}, "03-14 12:00", 1, 0.9),
        (AUTUMN | {"late_days": 1}, "11-07 12:00", 1, 0.9),
        (SPRING | {"extra_hours": 24}, "03-14 13:00", 1, 0.9),
        (SPRING | HOURLY, "03-14 12:00", 0.54, 0.52),
        (AUTUMN | HOURLY, "11-07 12:00", 0.5, 0.48),
    ],
)
def test_what_work_keeps_on_each_side_of_a_limit(rules, last_moment, kept, kept_a_second_later):
    last = at(f"{last_moment}:59").timestamp()
    moments = (datetime.fromtimestamp(last + seconds, CHICAGO) for seconds in (0, 1))
    found = [deadline(**rules).lateness(moment).kept for moment in moments]
    assert found == pytest.approx([kept, kept_a_second_later])


def test_a_team_has_the_latest_deadline_but_only_ones_own_late_days():
    team = [deadline(extension_days=1, late_days=3), deadline(extra_hours=30)]
    assert shared(deadline(), team).due_at == at("01-11 18:00")
    assert shared(deadline(late_days=1), team).due_at == at("01-12 18:00")


@pytest.mark.parametrize(("rules", "useful"), [({}, 5), (LAST, 2), (LAST | {"extra_hours": 48}, 0)])
def test_late_days_past_the_last_date_are_of_no_use(rules, useful):
    assert deadline(max_late_days=5, **rules).useful_late_days == useful


@pytest.mark.parametrize(
    ("rules", "teammate", "last_moment"),
    [
        ({}, {}, "01-10 12:00"),
        ({"grace_minutes": 30}, {}, "01-10 12:30"),
        ({"max_late_days": 2}, {}, "01-12 12:00"),
        (LAST | {"max_late_days": 4}, {}, "01-12 06:00"),
        ({"max_late_days": 1}, {"extension_days": 3}, "01-14 12:00"),
        ({"max_late_days": 1}, {"late_days": 3}, "01-13 12:00"),
    ],
)
def test_tests_stay_hidden_while_any_work_could_be_on_time(rules, teammate, last_moment):
    rules = rules | {"hidden_tests": ["test_it"], "reveal": "after the deadline"}
    theirs = shared(deadline(**rules), [deadline(**rules, **teammate)])
    later = datetime.fromtimestamp(at(last_moment).timestamp() + 60, CHICAGO)
    assert hidden_from(theirs, None, at(f"{last_moment}:59")) == ["test_it"]
    assert hidden_from(theirs, None, later) == []
