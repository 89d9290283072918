from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import text

from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.policy import Policy, day_around, to_instant
from grader.classroom.grades.reading import new_standing
from grader.classroom.grades.record import HistoryEntry, Record
from grader.classroom.grades.rules import Rules
from grader.errors import UsageError
from grader.grading.report import Status
from tests.support.paths import TOY
from tests.support.server import Server, assert_problem
from tests.support.toy import adjust, send_base, set_policy

CHICAGO = ZoneInfo("America/Chicago")
SECOND = timedelta(seconds=1)


def local(moment):
    return to_instant(datetime.fromisoformat(moment), CHICAGO)


@pytest.mark.parametrize(
    ("eve", "day", "hours"), [("2027-03-13", "2027-03-14", 23), ("2026-10-31", "2026-11-01", 25)]
)
def test_days_are_calendar_days_across_both_clock_changes(eve, day, hours):
    due, next_night = local(f"{eve} 23:59"), local(f"{day} 23:59")
    plain, extended = (Deadline(Policy(), CHICAGO, due, days) for days in (0, 1))
    assert next_night - due == timedelta(hours=hours)
    moments = [night + seconds * SECOND for night in (due, next_night) for seconds in (59.9, 60)]
    assert [plain.lateness(moment).days for moment in moments] == [0, 1, 1, 2]
    assert [extended.lateness(moment).days for moment in moments] == [0, 0, 0, 1]
    assert extended.due_at == next_night
    start, end = day_around(next_night, CHICAGO)
    assert (start, end - start) == (local(f"{day} 00:00"), timedelta(hours=hours))


@pytest.mark.parametrize("moment", ["2027-03-14 02:30", "2026-11-01 01:30"])
def test_a_time_that_comes_twice_or_never_is_refused(moment):
    with pytest.raises(UsageError, match="clocks change"):
        local(moment)


DUE = datetime(2027, 1, 10, tzinfo=UTC)
HISTORY = [
    HistoryEntry(str(day), DUE + timedelta(days=day), Status(status), score, assisted, "")
    for day, status, score, assisted in [
        (-5, "INVALID", 0, False),
        (-4, "BLOCKED", 0.75, False),
        (-3, "FAIL", 0.6, False),
        (-2, "FAIL", 0.5, False),
        (-1, "ERROR", 0, False),
        (2, "PASS", 1, True),
    ]
]


@pytest.mark.parametrize(
    ("rules", "by_staff", "grade"),
    [
        ({}, {}, 0.6),
        ({"counts": "latest"}, {}, 0.5),
        ({"late_percent_per_day": 10}, {}, 0.8),
        ({"late_percent_per_day": 25, "counts": "latest"}, {"extension_days": 1}, 0.75),
        ({}, {"extension_days": 2}, 1),
        ({"assisted_counts": False}, {"extension_days": 2}, 0.6),
        ({}, {"override": 0.0}, 0),
    ],
)
def test_the_grade_follows_the_policy(rules, by_staff, grade):
    standing = new_standing(1, "M")
    for name, value in by_staff.items():
        setattr(standing, name, value)
    deadline = Deadline(Policy(**rules), CHICAGO, DUE, standing.extension_days)
    result = Record(Rules(deadline.policy), None, standing, deadline, HISTORY).tally()
    assert (result.grade, result.attempts, result.progress) == (pytest.approx(grade), 3, "assisted")


def test_a_deadline_that_names_a_second_ends_with_that_second():
    due = local("2027-01-15 12:00:30")
    late = [Deadline(Policy(), CHICAGO, due).lateness(due + n * SECOND).days for n in (0.9, 1)]
    assert late == [0, 1]


def test_a_date_alone_is_released_at_its_start_and_due_at_its_end(site):
    set_policy(site, "base", release_at="2027-01-15", due_at="2027-01-15")
    saved = Policy(**site.instructor.get("/api/v1/modules/base/policy").json())
    assert (saved.release_at, saved.due_at) == (local("2027-01-15"), local("2027-01-15 23:59"))


def test_a_misspelt_key_is_refused_and_changes_nothing(site):
    set_policy(site, "base", due_at="2027-01-15")
    path = "/api/v1/modules/base/policy"
    assert_problem(site.instructor.put(path, json={"due": "2027-01-16"}), 422, "due: Extra inputs")
    assert site.instructor.get(path).json()["due_at"]
    assert_problem(adjust(site, site.new_client(), "base", extension=2), 422, "extension: Extra")


def test_a_start_corrects_a_grade_that_was_stored_as_late(tmp_path, started):
    server = started(Server(tmp_path, GRADER_COURSE=TOY))
    student = server.new_client()
    set_policy(server, "base", due_at="2027-01-15T23:59")
    assert send_base(student).json()["status"] == "PASS"
    with server.engine.begin() as db:
        db.execute(text("UPDATE submissions SET received_at = '2027-01-15 23:59:32.000000'"))
        db.execute(text("UPDATE standings SET grade = 0"))
    server.stop()
    server.start()
    assert server.query("SELECT grade FROM standings") == [(1,)]
