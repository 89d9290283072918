import sqlite3
from contextlib import closing

from sqlalchemy import update

from grader.classroom.jobs import regrades
from grader.classroom.storage.database import open_database
from grader.classroom.storage.tables import Submission
from tests.support.gradebooks import changing, team_up
from tests.support.paths import DATA
from tests.support.toy import WRONG, send_base, set_policy


def send_and_misjudge(room, student, *code, **result):
    key = send_base(student, *code).json()["id"]
    with changing(room, "base") as db:
        db.execute(update(Submission).filter_by(id=key).values(**result))
    return key


def test_each_student_has_one_row_with_their_grade_before_and_after(room):
    set_policy(room, "base", team_size=2, own_tests_percent=20)
    ada, bo, cy, di = (room.new_client(name=name) for name in ("Ada", "Bo", "Cy", "Di"))
    team_up(room, "base", ada, bo)
    first = send_and_misjudge(room, ada, WRONG, score=0.75)
    second = send_and_misjudge(room, bo, WRONG, score=0.5)
    same_score = send_and_misjudge(room, cy, own_tests=0.0)
    send_base(di)

    regrade = room.instructor.post("/api/v1/modules/base/regrades").json()
    for position in range(regrade["total"]):
        regrades.run_job(room.jobs, regrade["id"], position)
    done = room.instructor.get(f"/api/v1/regrades/{regrade['id']}").json()
    assert [
        (s["name"], s["old_grade"], s["new_grade"], [e["submission_id"] for e in s["submissions"]])
        for s in done["students"]
    ] == [
        ("Ada", 0.75, 0, [first, second]),
        ("Bo", 0.75, 0, [first, second]),
        ("Cy", 0.8, 1, [same_score]),
    ]
    assert [(m["email"], m["old_grade"], m["new_grade"]) for m in done["moved"]] == [
        (ada.email, 0.75, 0.5),
        (bo.email, 0.5, 0),
    ]
    page = room.instructor.get(f"/dashboard/regrades/{regrade['id']}").text
    assert page.count(ada.email) == 1 and "80% → 100%" in page


def test_a_released_databases_regrade_keeps_its_table(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript((DATA / "databases/0004.sql").read_text())
        old.executescript(
            "UPDATE regrade_items SET moved = position = 0, old_grade = 0.5, new_grade = 1"
        )
        moved = "SELECT regrade_id, submission_id, 0.5, 1 FROM regrade_items WHERE moved"
        expected = old.execute(moved).fetchall()
        open_database(f"sqlite:///{tmp_path}/old.db").dispose()
        effects = "SELECT regrade_id, submission_id, old_grade, new_grade FROM regrade_effects"
        assert expected and old.execute(effects).fetchall() == expected
