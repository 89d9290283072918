from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import delete

from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.jobs import regrades
from grader.classroom.jobs.follow_ups import steps
from grader.classroom.jobs.follow_ups.background import Background
from grader.classroom.mistakes import planning
from grader.classroom.mistakes.planning import plan_signatures
from grader.classroom.storage import follow_ups
from grader.classroom.storage.tables import FollowUp, Heartbeat, Step, StoredSignature
from grader.course.loading import course_from
from grader.errors import UsageError
from grader.grading.engine import Grader
from grader.grading.report import Location
from grader.mutation.learned.making import LearnedMutant
from grader.mutation.student_tests import scorer
from grader.sandbox.host.clock import Clock
from grader.sandbox.host.container import Container
from grader.sandbox.host.pool import GaveWay, Pool
from tests.classroom.mistakes.conftest import ScriptedGrader, on_both_databases, titles
from tests.support.grading import grade
from tests.support.paths import TOY
from tests.support.toy import BASE, COURSE, WORDS, send_words, set_policy

CATALOG = "reference/words/test_words.py"
PLACE = {"file": "words.py", "line": 3, "cell": None}


@pytest.fixture
def searches(room, monkeypatch):
    """What the search for a line was given, each time."""
    given = []

    def locate(grader, request, report, tests):
        given.append((report, tests))
        return Location(**PLACE)

    monkeypatch.setattr(steps, "locate", locate)
    return given


@pytest.fixture
def an_hour_passes(monkeypatch):
    def wait():
        later = follow_ups.now() + timedelta(hours=1)
        monkeypatch.setattr(follow_ups, "now", lambda: later)

    return wait


@pytest.fixture
def mutants(monkeypatch):
    mutant = LearnedMutant("def count(text): return 1\n", ("test_count",))
    monkeypatch.setattr(steps, "learn", lambda *_: mutant)


def change_course(room, added, and_plan=True):
    courses = room.site.classroom.courses
    courses.offer(COURSE.files | {CATALOG: COURSE.files[CATALOG] + added}, TOY)
    courses.review(2, lambda course: "")
    if and_plan:
        plan(room)


def plan(room):
    with room.site.classroom.sessions.begin() as db:
        plan_signatures(db, room.site.classroom.courses.current(db))


def line_of(read):
    return read()["report"]["line_to_look_at"]


def test_a_line_comes_of_the_visible_tests_and_is_shown_only_with_them(room, searches):
    set_policy(room.site, "words", hidden_tests=["test_refusal"])
    read = room.send(test_count=1, test_refusal=1)
    assert read()["more_may_come"] and line_of(read) is None
    room.follow_up()
    assert not read()["more_may_come"] and line_of(read) == PLACE
    assert "test_count" in searches[0][1] and "test_refusal" not in repr(searches)
    for policy in ({}, {"hidden_tests": ["test_refusal"], "show_line": False}):
        set_policy(room.site, "words", **policy)
        assert line_of(read) is None


def test_no_line_is_sought_against_the_policy_or_for_an_earlier_attempt(room, searches):
    student = room.site.new_client()
    earlier, later = room.send(student, test_count=1), room.send(student, test_count=2)
    room.follow_up()
    assert (line_of(earlier), line_of(later)) == (None, PLACE)
    set_policy(room.site, "words", show_line=False)
    assert not room.send(test_count=1)()["more_may_come"]
    room.follow_up()
    assert len(searches) == 1


def test_a_regrade_takes_the_old_line_away(room, searches):
    read = room.send(test_count=1)
    room.follow_up()
    regrade = room.staff.post("/api/v1/modules/words/regrades").json()
    regrades.run_job(room.site.jobs, regrade["id"], 0)
    assert line_of(read) is None and read()["more_may_come"]


def test_giving_way_costs_no_try_and_a_fault_costs_one(room, monkeypatch, an_hour_passes):
    errors = [*[GaveWay] * 5, *[RuntimeError] * 3]

    def locate(*_):
        raise errors.pop(0)

    monkeypatch.setattr(steps, "locate", locate)
    read = room.send(test_count=1)
    for _ in range(5):
        room.follow_up()
    for _ in range(3):
        with pytest.raises(RuntimeError):
            room.follow_up()
        an_hour_passes()
    room.follow_up()
    assert not errors and not read()["more_may_come"] and read()["status"] == "FAIL"


def test_a_follow_up_goes_to_one_living_worker_at_a_time(room):
    room.send(test_count=1)
    with room.site.classroom.sessions.begin() as db:
        first = follow_ups.claim(db, "a", ["b"])
    with room.site.classroom.sessions.begin() as db:
        assert follow_ups.claim(db, "b", ["a"]) is None
        second = follow_ups.claim(db, "b", [])
        assert not follow_ups.finish(db, first, None) and follow_ups.finish(db, second, None)


def test_follow_ups_give_way_to_grades(room):
    service = room.site.service
    service.settings = service.settings.model_copy(update={"workers": 2})
    background = Background(service, None, "a worker", lambda db: True)
    assert not background.must_give_way()
    with background.beside_a_grade():
        assert background.must_give_way()
    service.queue.wake = lambda: None
    send_words(room.site.new_client(), wait=0)
    assert background.must_give_way()
    stuck = {room.site.classroom.id}
    assert not Background(service, None, "a worker", lambda db: True, stuck).must_give_way()


def test_a_run_that_must_give_way_stops_and_is_no_fault(pool):
    (yielding := Pool(pool.runtime)).should_stop = lambda: True
    with closing(yielding), pytest.raises(GaveWay):
        grade(Grader(COURSE, yielding, scorer), {"base.py": BASE}, "base")


def test_submissions_from_before_an_upgrade_get_signatures(room):
    room.send(test_count=1), room.send(test_count=1), room.send()
    with room.site.classroom.sessions.begin() as db:
        db.execute(delete(StoredSignature)), db.execute(delete(FollowUp))
    plan(room)
    assert room.staff.get("/api/v1/modules/words/groups").json()["waiting"] == 2
    room.follow_up()
    assert [group["students"] for group in room.groups()] == [2]
    plan(room)
    assert room.staff.get("/api/v1/modules/words/groups").json()["waiting"] == 0


@on_both_databases
def test_a_name_outlives_a_change_of_the_tests_where_it_still_applies(room, monkeypatch):
    def learn(*_):
        raise UsageError("It cannot be one.")

    monkeypatch.setattr(steps, "learn", learn)
    room.send(test_count=1, test_new=5)
    room.name("Off by one")
    change_course(room, b"\n\ndef test_new(): assert np.random.rand() < 1\n")
    room.follow_up()
    ScriptedGrader.seeds.clear()
    same, other = room.send(test_count=1, test_new=5), room.send(test_count=1)
    room.follow_up()

    assert ScriptedGrader.seeds[2:] == [steps.COMMON_SEED] * 2
    assert "Off by one" in titles(same)
    assert "Off by one" not in titles(other)
    (mistake,) = room.mistakes()
    assert (mistake["students"], mistake["why_no_mutant"]) == (2, "It cannot be one.")
    assert [group["tests"] for group in room.groups()] == [["test_count"]]


@pytest.mark.parametrize(
    ("path", "matters"),
    [("words/brief.md", False), ("words/test_words.py", False), ("base/test_base.py", True)],
)
def test_only_what_bears_on_a_module_makes_its_signatures_stale(path, matters):
    path = f"reference/{path}"
    changed = course_from(COURSE.files | {path: COURSE.files.get(path, b"") + b"\n# more\n"})
    before, after = (catalog_of(course, course.module("base")) for course in (COURSE, changed))
    assert (before != after) == matters
    assert not catalog_of(COURSE, WORDS).may_use_the_seed


@on_both_databases
@pytest.mark.parametrize("fault", [RuntimeError, "a row that the database refuses"])
def test_a_fault_in_planning_leaves_the_grade(room, monkeypatch, caplog, fault):
    def signed(submission, *_):
        if fault is RuntimeError:
            raise fault
        return StoredSignature(submission_id=submission.id)

    monkeypatch.setattr(planning, "signed", signed)
    assert room.send(test_count=1)()["report"]["status"] == "FAIL"
    assert "follow-ups were not planned" in caplog.text
    assert not room.site.query("SELECT step FROM follow_ups")
    plan(room), room.follow_up()
    assert len(room.groups()) == 1


def test_a_mutant_is_made_anew_although_a_regrade_signed_its_specimen_first(room, mutants):
    room.send(test_count=1), room.name("A"), room.follow_up()
    change_course(room, b"\n# more\n", and_plan=False)
    regrade = room.staff.post("/api/v1/modules/words/regrades").json()
    regrades.run_job(room.site.jobs, regrade["id"], 0)
    plan(room), room.follow_up()
    assert room.mistakes()[0]["why_no_mutant"] == ""
    plan(room)
    assert not room.site.query("SELECT step FROM follow_ups WHERE urgency > 0")


def test_a_mutant_is_not_made_of_a_signature_that_another_worker_is_renewing(
    room, mutants, monkeypatch
):
    room.send(test_count=1), room.name("A"), room.follow_up()
    change_course(room, b"\n# more\n")
    with room.site.classroom.sessions.begin() as db:
        assert follow_ups.claim(db, "other", []).step == Step.SIGNATURE
    monkeypatch.setattr(steps.heartbeats, "alive", lambda db: [Heartbeat(name="other")])
    room.follow_up()
    assert room.mistakes()[0]["why_no_mutant"] == ""


@on_both_databases
def test_lines_go_first_and_what_gives_way_goes_to_the_back(room):
    older = room.send(test_count=1)()["id"]
    room.name("A")
    newer = room.send(test_count=2)()["id"]
    change_course(room, b"\n# more\n")

    def next_one(then):
        with room.site.classroom.sessions.begin() as db:
            then(db, claimed := follow_ups.claim(db, "a", []))
            return claimed.step, claimed.submission_id

    cut_short, done = follow_ups.give_back, lambda db, row: follow_ups.finish(db, row, None)
    assert [next_one(then) for then in (cut_short, done, done, done, cut_short, done, done)] == [
        (Step.LINE, newer),
        (Step.LINE, older),
        (Step.LINE, newer),
        (Step.SIGNATURE, older),
        (Step.MUTANT, older),
        (Step.SIGNATURE, newer),
        (Step.MUTANT, older),
    ]


def test_a_run_gives_way_in_the_middle_of_a_test(pool, monkeypatch):
    ticks, receive = [], Container.receive

    def counting(container, on_tick):
        return receive(container, lambda: (ticks.append(container.cpu_seconds), on_tick()))

    def has_spun():
        return any(seconds > 0.2 for seconds in ticks)

    monkeypatch.setattr(Container, "receive", counting)
    monkeypatch.setattr(Clock, "on_tick", lambda _: None)  # So no timeout can end the run.
    (stopping := Pool(pool.runtime)).should_stop = has_spun
    with closing(stopping), pytest.raises(GaveWay):
        grade(Grader(COURSE, stopping, scorer), {"base.py": BASE + b"while True: pass\n"}, "base")


@on_both_databases
def test_a_signature_that_fails_is_tried_later_and_then_owned_up_to(
    room, monkeypatch, an_hour_passes
):
    def counts():
        groups = room.staff.get("/api/v1/modules/words/groups").json()
        return groups["waiting"], groups["left_out"]

    room.send(test_count=1), room.follow_up()
    change_course(room, b"\n# more\n")
    monkeypatch.setattr(steps, "signed", lambda *_: 1 / 0)
    for _ in range(3):
        assert counts() == (1, 0)
        with pytest.raises(ZeroDivisionError):
            room.follow_up()
        room.follow_up()
        an_hour_passes()
    assert counts() == (0, 1)
    page = room.staff.get("/dashboard/modules/words/mistakes").text
    assert "Could not be put in a group: 1 of the" in page and "No failing" not in page
