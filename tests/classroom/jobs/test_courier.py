"""The outbox, and the couriers that empty it."""

import threading
import time
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import delete, select, update

from grader.classroom.jobs import courier
from grader.classroom.jobs.courier import Courier
from grader.classroom.storage import outbox
from grader.classroom.storage.outbox import Outcome
from grader.classroom.storage.tables import Delivery, Message, Offering, Role, User, now
from tests.support.canned_site import CannedSite
from tests.support.processes import eventually
from tests.support.teams import at_once

GRADES, LEASE = [Message.GRADE], timedelta(minutes=1)


class Box:
    """Three people of the first course, and one of a second."""

    def __init__(self, service):
        self.service, self.sessions = service, service.sessions
        with self.sessions.begin() as db:
            db.add(other := Offering(slug="other"))
            db.flush()
            people = [
                User(email=f"{number}@example.edu", role=Role.STUDENT, course_id=course)
                for number, course in enumerate([1, 1, 1, other.id])
            ]
            db.add_all(people)
        self.courses = {user.id: user.course_id for user in people}
        self.ada, self.bob, self.cy, self.stranger = self.courses

    def post(self, *user_ids, subject="base", message=Message.GRADE):
        for key in user_ids:
            with self.service.sessions_of(self.courses[key]).begin() as db:
                outbox.post(db, message, [key], subject)

    def deliver(self, send=lambda claimed: Outcome.sent("1")):
        """The claims that it made."""
        claims = []
        Courier(self.service, GRADES, lambda _, c: claims.append(c) or send(c)).deliver()
        return claims

    def claim(self, name, lease=LEASE):
        with self.sessions.begin() as db:
            return outbox.claim(db, GRADES, name, lease)

    def settle(self, claimed, name, outcome):
        with self.sessions.begin() as db:
            outbox.settle(db, claimed, name, outcome)

    def row(self, user_id):
        with self.sessions() as db:
            return db.scalar(select(Delivery).filter_by(user_id=user_id))

    def set(self, **values):
        with self.sessions.begin() as db:
            db.execute(update(Delivery).values(values))


@pytest.fixture(scope="module")
def boxes():
    opened = {}
    yield opened
    for site, _ in opened.values():
        site.close()


@pytest.fixture
def box(boxes, new_database, store):
    if store not in boxes:
        boxes[store] = (site := CannedSite(new_database(store))), Box(site.service)
    yield (box := boxes[store][1])
    with box.sessions.begin() as db:
        db.execute(delete(Delivery))


def test_what_is_posted_twice_is_sent_once_and_the_oldest_goes_first(box):
    box.post(box.ada, box.stranger, box.bob, box.ada)
    claims = box.deliver()
    assert [each.user_id for each in claims] == [box.stranger, box.bob, box.ada]
    assert claims[0].course_id == box.courses[box.stranger] and not claims[0].is_in_doubt
    row = box.row(box.ada)
    assert (row.state, row.receipt, row.is_in_doubt, row.due_at) == ("sent", "1", False, None)
    assert box.deliver() == []


def test_a_site_without_mail_keeps_none(box):
    box.post(box.ada, message=Message.MARKS)
    assert box.row(box.ada) is None


def test_a_courier_takes_only_its_own_sort(box):
    box.post(box.ada)
    box.set(message=Message.MARKS)
    assert box.deliver() == []


@pytest.mark.parametrize("first", [Outcome.sent("old"), Outcome.needless(), Outcome.refused("No")])
def test_what_is_posted_during_a_send_follows_it_and_never_overtakes_it(box, first):
    box.post(box.ada)
    claimed = box.claim("slow")
    box.post(box.ada)
    assert box.deliver() == []
    box.settle(claimed, "slow", first)
    [again] = box.deliver()
    assert again.is_in_doubt and again.receipt == (first.receipt or "")


def test_a_dead_couriers_claim_passes_on_in_doubt_once_its_lease_is_over(box):
    box.post(box.ada)
    box.claim("dead")
    assert box.deliver() == []
    box.set(claimed_until=now())
    [claimed] = box.deliver()
    assert claimed.is_in_doubt and not box.row(box.ada).is_in_doubt


@pytest.mark.parametrize("late", [Outcome.sent("old"), Outcome.outage("No answer")])
def test_a_grade_that_may_have_arrived_after_its_successor_is_put_right(box, late):
    box.post(box.ada)
    claimed = box.claim("paused", -LEASE)
    box.deliver(lambda _: Outcome.sent("new"))
    box.settle(claimed, "paused", late)
    [again] = box.deliver()
    assert (again.receipt, again.is_in_doubt) == ("new", True)


def test_each_failure_doubles_the_pause_up_to_a_limit(box):
    box.post(box.ada)
    for tries, seconds in ((0, 2), (1, 4), (5, 64), (5000, 600)):
        box.set(due_at=(began := now()), tries=tries)
        box.deliver(lambda _: Outcome.try_again("Busy\0\ud800" + "x" * 9000))
        row = box.row(box.ada)
        assert began <= row.due_at - timedelta(seconds=seconds) <= now()
        assert (row.tries, row.is_in_doubt, len(row.problem)) == (tries + 1, True, 500)
    box.post(box.ada)
    assert [each.tries for each in box.deliver()] == [0]


def test_a_fault_of_our_own_is_tried_again_and_stops_no_other(box):
    box.post(box.ada, box.bob)
    box.deliver(lambda claimed: Outcome.sent(str(1 / (claimed.user_id - box.ada))))
    assert "The grader itself failed" in box.row(box.ada).problem
    assert (box.row(box.ada).state, box.row(box.bob).state) == ("waiting", "sent")


def test_an_outage_holds_up_its_own_course_and_the_one_that_met_it_goes_last(box):
    box.post(box.ada, box.bob, box.cy, box.stranger)
    later = now() + timedelta(hours=1)
    tried = box.deliver(
        lambda c: Outcome.outage("Down", later) if c.user_id == box.ada else Outcome.sent("1")
    )
    assert [each.user_id for each in tried] == [box.ada, box.stranger]
    ada, bob = box.row(box.ada), box.row(box.bob)
    assert (bob.problem, bob.due_at, bob.is_in_doubt) == ("Down", later, False)
    assert ada.due_at > bob.due_at


def test_the_held_wait_the_needless_go_and_the_refused_stay_until_sent_again(box):
    later = now() + timedelta(hours=1)
    outcomes = {
        box.ada: Outcome.held("Not yet", later),
        box.bob: Outcome.needless(),
        box.cy: Outcome.refused("No"),
    }
    box.post(*outcomes)
    box.deliver(lambda claimed: outcomes[claimed.user_id])
    held = box.row(box.ada)
    assert (held.state, held.due_at, held.is_in_doubt) == ("held", later, False)
    assert box.row(box.bob) is None and box.deliver() == []
    with box.sessions.begin() as db:
        assert outbox.send_again(db, Delivery.state == "failed") == 1
    assert [each.user_id for each in box.deliver()] == [box.cy]


def test_couriers_at_once_send_each_thing_once(box):
    for number in range(10):
        box.post(box.ada, box.bob, subject=str(number))
    both_work = threading.Barrier(2, timeout=20)

    def deliver():
        is_first = iter([True])
        return box.deliver(lambda _: (next(is_first, 0) and both_work.wait(), Outcome.sent("1"))[1])

    one, two = at_once(deliver, deliver)
    assert one and two and len({each.id for each in one + two}) == len(one + two) == 20


def test_a_slow_send_keeps_its_lease_though_another_thread_has_just_let_go_of_it(box, monkeypatch):
    monkeypatch.setattr(courier, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(box.service.settings, "takeover_seconds", 0.15)
    claims, retaken, may_end = [], threading.Event(), threading.Event()

    def send(_, claimed):
        claims.append(claimed)
        if len(claims) == 1:
            box.post(box.ada)
        else:
            retaken.set(), may_end.wait(20)
        return Outcome.sent("1")

    def settle_and_linger(sessions, transaction, real=courier.retry_transaction):
        real(sessions, transaction), retaken.wait(20)

    monkeypatch.setattr(courier, "retry_transaction", settle_and_linger)
    box.post(box.ada)
    with closing(working := Courier(box.service, GRADES, send).start(at_once=2)):
        assert retaken.wait(20)
        working._stopped.set()  # It takes nothing more, so only a renewal can move the lease.
        time.sleep(0.1)
        until = box.row(box.ada).claimed_until
        eventually(lambda: box.row(box.ada).claimed_until > until)
        may_end.set()
    assert box.row(box.ada).state == "sent" and len(claims) == 2
