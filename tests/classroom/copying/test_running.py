from contextlib import closing
from itertools import combinations

import pytest

from grader.classroom.copying import comparing
from grader.classroom.jobs.comparer import MAX_TRIES, Comparer
from grader.classroom.jobs.heartbeats import Heartbeats
from grader.classroom.service import Service
from grader.classroom.storage import backup
from grader.classroom.storage.tables import Heartbeat
from grader.settings import Settings
from grader.similarity.results import Comparison, Pair
from tests.support.alike import PAGE, PATH, SCANNER, compare, names_in, results_in, student_with
from tests.support.forms import words_of
from tests.support.server import assert_problem


class Killed(BaseException):
    pass


@pytest.fixture
def meanwhile(monkeypatch):
    """A list of what is to happen during the next rankings, which pair everyone."""
    events = []

    def ranked(task, works):
        if events:
            events.pop(0)()
        ids = [work.id for work in works if work.origin == "current"]
        return Comparison([Pair(*both, 0.5) for both in combinations(ids, 2)])

    monkeypatch.setattr(comparing, "ranked", ranked)
    return events


def kill():
    raise Killed


def test_a_dead_workers_comparison_is_taken_over_and_so_is_a_restored_one(
    course, meanwhile, new_database, tmp_path
):
    staff = course.instructor
    for name in "AB":
        student_with(course, name, SCANNER)
    staff.post(PATH)
    assert_problem(staff.post(PATH), 409, "under way")
    archiving = staff.put("/api/v1/course/archived", json={"archived": True})
    assert_problem(archiving, 409, "a comparison is under way")
    beats = Heartbeats(course.service.sessions, Heartbeat(name="one", runtime="", slots=1), 60)
    meanwhile.append(kill)
    with pytest.raises(Killed):
        Comparer(course.service, "one").take_next()
    backup.back_up(course.engine, tmp_path / "backup")

    Comparer(course.service, "two").take_next()
    assert "running" in words_of(staff.get(PAGE))
    beats.leave()
    Comparer(course.service, "two").take_next()
    assert staff.get(f"{PATH}/pairs").json()["total"] == 1
    staff.put("/api/v1/course/archived", json={"archived": True}).raise_for_status()
    assert "Pair 1" in words_of(staff.get(PAGE))
    assert_problem(staff.post(PATH), 409, "archived")

    with closing(Service(Settings(database_url=new_database("sqlite")))) as restored:
        backup.restore(tmp_path / "backup", restored.engine)
        Comparer(restored, "three").take_next()
        with restored.engine.connect() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM alike_pairs").scalar() == 1


def test_what_happens_during_the_ranking_does_not_spoil_the_result(course, meanwhile):
    staff = course.instructor
    ada, *_ = (student_with(course, name, SCANNER) for name in ("Ada", "Bo", "Cy"))

    def erase():
        assert course.engine.pool.checkedout() == 0
        staff.post(f"/api/v1/people/{ada.id}/erasure", json={"email": ada.email}).raise_for_status()

    meanwhile.append(erase)
    assert names_in(compare(course)) == {frozenset(("Bo", "Cy"))}
    assert ada.sent[0] not in results_in(course)

    # A worker that was taken for dead finishes after the one that took over.
    meanwhile.append(Comparer(course.service, "another").take_next)
    assert len(compare(course)) == 1
    assert course.query("SELECT worker, tries FROM comparisons") == [("another", 2)]


@pytest.mark.parametrize("store", ["sqlite"])
def test_one_that_keeps_failing_ends_and_leaves_the_earlier_result(course, meanwhile):
    staff = course.instructor
    for name in "AB":
        student_with(course, name, SCANNER)
    earlier = compare(course)
    meanwhile += [lambda: 1 / 0] * MAX_TRIES
    staff.post(PATH)
    for _ in range(MAX_TRIES + 1):
        assert staff.get(PATH).json()["running_since"]
        Comparer(course.service, "a worker").take_next()
    assert "has no result. It broke off 3 times" in words_of(staff.get(PAGE))
    assert staff.get(f"{PATH}/pairs").json()["items"] == earlier
    assert compare(course)[0]["id"] != earlier[0]["id"]
    assert_problem(staff.get(f"{PATH}/pairs/{earlier[0]['id']}"), 404, "may have replaced it")
