import re
from collections import Counter
from datetime import timedelta
from functools import partial

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from grader.classroom.marking import claims
from grader.classroom.marking.sharing import deal
from grader.classroom.storage.tables import Role, User
from tests.classroom.marking.conftest import MODULE, mark, send, take_next
from tests.support.server import assert_problem
from tests.support.teams import at_once


@given(st.lists(st.none() | st.integers(1, 5), max_size=30), st.sets(st.integers(1, 5), min_size=1))
def test_shares_are_even_and_dealing_again_moves_nothing(before, markers):
    dealt = deal({str(key): marker for key, marker in enumerate(before)}, sorted(markers))
    sizes = [Counter(dealt.values())[marker] for marker in markers]
    assert sum(sizes) == len(before) and max(sizes) - min(sizes) <= 1
    assert deal(dealt, sorted(markers)) == dealt


def test_a_name_is_found_in_another_case_of_any_alphabet(desk):
    emile, _ = desk.student(name="Émile"), desk.student(name="Emma")
    assert desk.listed(q="émile") == [emile.sent]


def test_the_queue_is_shared_out_and_filtered(desk):
    ann, bob = desk.ann, desk.bob
    students = [desk.student(name=name, section=name[0]) for name in ("Xia", "Xan", "Yve", "Yun")]
    xia, xan, yve, yun = (student.sent for student in students)
    assert desk.listed() == [xan, xia, yun, yve]
    assert (desk.listed(section="Y"), desk.listed(q="xi"), desk.listed(q="%")) == (
        [yun, yve],
        [xia],
        [],
    )
    assert_problem(desk.share(markers=[students[0].id]), 422, "not on this course's staff")
    assert_problem(desk.share(sections={"Z": ann.id}), 422, '"Z"')

    late = desk.site.new_client(name="Yaz", section="Y")
    desk.share(sections={"X": ann.id, "Y": bob.id})
    form = desk.instructor.get("/dashboard/modules/base/marks").text
    assert re.findall(r'value="\d+" selected>(\w+)', form) == ["Ann", "Bob"]
    yaz = send(late)
    assert desk.listed(bob, mine=True) == [yaz, yun, yve]
    mark(bob, yve, [1])
    progress = desk.share(markers=[ann.id]).json()["markers"]
    assert {each["name"]: each["counts"] for each in progress if any(each["counts"].values())} == {
        "Ann": {"unmarked": 4, "flagged": 0, "marked": 0},
        "Bob": {"unmarked": 0, "flagged": 0, "marked": 1},
    }
    newer = send(students[2])
    assert desk.listed(bob, mine=True, state="flagged") == [newer] == [take_next(bob)]


def test_next_takes_ones_own_share_first_and_strands_nothing(desk):
    own, others, free = (desk.student(section=name).sent for name in "ABC")
    desk.share(sections={"A": desk.ann.id, "B": desk.bob.id})
    assert take_next(desk.ann) == take_next(desk.ann) == own
    assert take_next(desk.ann, after=own) == free
    mark(desk.ann, own, []), mark(desk.ann, free, [])
    assert (take_next(desk.bob), take_next(desk.ann)) == (others, None)
    assert_problem(desk.ann.post(f"/api/v1/submissions/{others}/claim"), 409, "Bob is marking")

    with desk.site.classroom.sessions.begin() as db:
        db.execute(update(User).filter_by(id=desk.bob.id).values(role=Role.DROPPED))
    assert desk.ann.get(f"{MODULE}/marks").json()["markers"][-1]["counts"]["unmarked"] == 1
    assert take_next(desk.ann) == others


def test_two_markers_are_never_handed_the_same_until_a_claim_expires(desk, monkeypatch):
    students = [desk.student() for _ in range(3)]
    markers = [desk.ann, desk.bob, desk.instructor, desk.site.new_client("ta")]
    handed = at_once(*(partial(take_next, marker) for marker in markers))
    assert Counter(handed) == Counter([None, *(student.sent for student in students)])
    idle = markers[handed.index(None)]
    send(students[0])
    assert take_next(idle) is None

    later = claims.now() + claims.CLAIM_LASTS + timedelta(seconds=1)
    monkeypatch.setattr(claims, "now", lambda: later)
    assert take_next(idle) is not None
