"""Real servers, killed while they send, and a platform that is away for a time."""

from contextlib import closing

import pytest
from sqlalchemy import select

from grader.classroom.grades import standings
from grader.classroom.storage.tables import FIRST_COURSE, Role, User
from tests.support.linked import Linked, register
from tests.support.lms import Lms
from tests.support.paths import TOY
from tests.support.processes import eventually, free_port
from tests.support.server import Server
from tests.support.speeds import sweep

STUDENTS = 500


@pytest.mark.exhaustive
@pytest.mark.parametrize("store", [sweep("sqlite"), "postgresql"])
def test_500_final_grades_arrive(started, new_database, store, tmp_path):
    settings = {"GRADER_DATABASE_URL": new_database(store), "GRADER_TAKEOVER_SECONDS": 2}
    server = started(Server(tmp_path, port=free_port(), GRADER_COURSE=TOY, **settings))

    def set_grades(share, every=1):
        with server.sessions(FIRST_COURSE).begin() as db:
            people = db.scalars(select(User).filter_by(role=Role.STUDENT).order_by(User.id)).all()
            for number, user in list(enumerate(people))[::every]:
                standings.standing_to_change(db, "base", user.id).override = share(number)
                wanted[by_email[user.email]] = round(100 * share(number), 6)
            standings.refresh(db, "base")

    def kill_and_start():
        server.stop(kill=True)
        server.start()

    with closing(Lms()) as lms:
        lms.page_size = 100
        register(server, lms)
        linked = Linked(server, lms)
        course, link, wanted = linked.course, linked.add_assignment(), {}
        by_email = {m["email"]: m["user_id"] for m in map(course.add, ["Student"] * STUDENTS)}
        server.instructor.post("/api/v1/learning-system/sync").raise_for_status()
        eventually(lambda: linked.status()["grades"], 200)

        set_grades(lambda number: 0.01)
        eventually(lambda: len(course.scores) > 50)
        lms.close()
        assert len(course.scores) < STUDENTS
        eventually(lambda: "cannot be reached" in str(linked.status()["unsent"]))
        set_grades(lambda number: (100 + number) / 1000)
        kill_and_start()

        lms.start()
        eventually(lambda: sum(grade > 1 for grade in course.grades(link).values()) > 150)
        server.stop(kill=True)
        assert course.grades(link) != wanted
        set_grades(lambda number: 0.9, every=10)
        server.start()

        eventually(lambda: linked.status()["grades"][0]["counts"]["sent"] == STUDENTS, 120)
        assert course.grades(link) == wanted and len(wanted) == STUDENTS
        # Each student's grades only rose, so one that came out of order would show.
        given = [[each["scoreGiven"] for each in taken] for taken in course.scores.values()]
        assert all(each == sorted(each) for each in given)
