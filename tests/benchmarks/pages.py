"""Each page's time and queries with 20 courses, and with a tenth of everything.

The first has 2,000 students and 50,000 submissions, with marks, requests, teams and extensions.
Each of the others has 100 students and 500 submissions.
The reports are copies of a few reports that were really graded.
"""

import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from pathlib import Path

from fastapi.testclient import TestClient
from sqlalchemy import event, insert

from grader.classroom.accounts import credentials, users
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.grades import standings
from grader.classroom.grades.policy import Policy
from grader.classroom.grades.rubric import Rubric
from grader.classroom.mistakes.signing import signed
from grader.classroom.service import Service
from grader.classroom.storage.tables import (
    Account,
    Comment,
    Conversation,
    LogEntry,
    Marking,
    NamedMistake,
    Owner,
    Purpose,
    Regrade,
    RegradeEffect,
    RegradeItem,
    Result,
    Role,
    Specimen,
    Standing,
    State,
    StoredPolicy,
    StoredSignature,
    Submission,
    SubmittedFile,
    Team,
    TeamMember,
    User,
    now,
)
from grader.classroom.terms import creating
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.reports.stored import to_json
from grader.sandbox.host.pool import Pool
from grader.settings import Settings
from grader.web.app import create_app
from tests.support.courses import COURSE, QR
from tests.support.grading import grade

EACH = 25
REPEATS = 20
PAGES = {
    "student": [
        "/",
        "/modules/M03.3",
        "/modules/M07.0",
        "/submissions",
        "/submissions/2-24",
        "/news",
        "/account",
    ],
    "instructor": [
        "/dashboard",
        "/dashboard?section=A",
        "/dashboard/modules/M03.3",
        "/dashboard/modules/M03.3?progress=failing&section=A",
        "/dashboard/modules/M03.3?mutant=s01",
        "/dashboard/modules/M03.3/mistakes",
        "/dashboard/modules/M03.3/policy",
        "/dashboard/modules/M03.3/catalog",
        "/dashboard/people",
        "/dashboard/people?q=Student+150",
        "/dashboard/people/2",
        "/dashboard/regrades/1",
        "/dashboard/gradebook",
        "/dashboard/gradebook?missing=zero&module=M03.3",
        "/dashboard/modules/M03.3/rubric",
        "/dashboard/modules/M03.3/marks",
        "/dashboard/modules/M03.3/marks?state=unmarked&section=B",
        "/dashboard/submissions/2-24/marks",
        "/dashboard/modules/M03.3/extensions",
        "/dashboard/modules/M03.3/holes",
        "/dashboard/modules/M07.0/teams",
        "/dashboard/requests",
        "/dashboard/requests?q=nothing",
        "/dashboard/requests/2-24",
        "/dashboard/course",
        "/dashboard/course/drafts",
        "/dashboard/course/update",
        "/dashboard/course/archived",
        "/courses",
        "/courses/c1/dashboard",
        "/courses/c1/submissions",
        "/dashboard/learning-system",
        "/dashboard/mail",
        "/dashboard/modules/M03.3/similarity",
        "/dashboard/log",
        "/dashboard/log?q=nothing",
        "/submissions",
        "/submissions?q=Student+2&status=FAIL",
        "/submissions/2-24",
        "/submissions/2-24/diff?against=2-23",
    ],
}


def fill(classroom, students):
    CourseWatcher(classroom.courses, None)
    classroom.courses.review(1, lambda course: "")
    chance = random.Random(0)
    sources = [QR.mutants[0].source, QR.mutants[1].source, QR.mutants[9].source, QR.reference]
    with closing(Pool.open("auto")) as pool:
        grader = Grader(COURSE, pool, scorer)
        graded = [(code, grade(grader, {"qr.py": code}, ref_deps=True)) for code in sources]
    texts = [to_json(report) for _, report in graded]
    anyones = Submission(module=QR.id)
    made = [signed(anyones, catalog_of(COURSE, QR).key, report) for _, report in graded]
    # As if no mutant explained them, so that the page of mistakes has groups to show.
    differs = {"course_id": 1, "explained": False}
    columns = StoredSignature.__table__.c.keys()
    signatures = [{name: getattr(each, name) for name in columns} | differs for each in made]
    with classroom.sessions.begin() as db:
        instructor = users.first_instructor(db)
        for key in range(2, students + 2):
            details = {
                "email": f"s{key}@example.edu",
                "name": f"Student {key}",
                "section": "AB"[key % 2],
            }
            db.add(Account(id=key, email=details["email"]))
            db.execute(
                insert(User).values(
                    id=key, role=Role.STUDENT, course_id=1, account_id=key, **details
                )
            )
            db.add(LogEntry(actor_id=instructor.id, action=f"added {key}"))
            last = 3 if key % 3 == 0 else key % 2
            picks = {
                f"{key}-{n}": chance.randrange(3) if n < EACH - 1 else last for n in range(EACH)
            }
            start = now() - timedelta(days=chance.uniform(2, 28))
            same = {
                "user_id": key,
                "course_id": 1,
                "module": QR.id,
                "ref_deps": True,
                "seed": 0,
                "state": State.DONE,
            }
            db.execute(
                insert(Submission),
                [
                    {"id": name, "received_at": start + timedelta(hours=n), **same}
                    | {"status": graded[pick][1].status, "score": graded[pick][1].score}
                    for n, (name, pick) in enumerate(picks.items())
                ],
            )
            rows = [({"submission_id": name}, pick) for name, pick in picks.items()]
            db.execute(insert(Owner), [row | {"user_id": key} for row, _ in rows])
            db.execute(insert(Result), [row | {"report": texts[pick]} for row, pick in rows])
            file = {"position": 0, "name": "qr.py"}
            db.execute(
                insert(SubmittedFile), [row | file | {"content": sources[p]} for row, p in rows]
            )
            db.execute(
                insert(StoredSignature), [signatures[p] | row | {"user_id": key} for row, p in rows]
            )
            latest = db.get_one(Submission, f"{key}-{EACH - 1}")
            standings.count_result(db, latest, graded[last][1])
        db.execute(
            insert(Regrade).values(id=1, course_id=1, module=QR.id, total=students, done=students)
        )
        moved = {"regrade_id": 1, "moved": True}
        items = [moved | {"position": n, "submission_id": f"{n + 2}-0"} for n in range(students)]
        db.execute(insert(RegradeItem), items)
        db.execute(insert(RegradeEffect), [i | {"user_id": i["position"] + 2} for i in items])
        by_role = {"instructor": instructor, "student": db.get_one(User, 2)}
        return {
            role: credentials.issue(db, user.account, Purpose.API) for role, user in by_role.items()
        }


def add_the_term(classroom, students):
    """Half are marked, one in ten has a request and an extension, and all are in pairs."""
    keys, here = range(2, students + 2), {"course_id": 1}
    policies = {
        QR.id: Policy(due_at=now() - timedelta(days=9), late_percent_per_day=2),
        "M07.0": Policy(team_size=2),
    }
    rubric = Rubric(items=[{"id": n, "text": f"Item {n}", "percent": -n} for n in range(1, 9)])
    with classroom.sessions.begin() as db:
        for module, policy in policies.items():
            row = StoredPolicy(module=module, document=policy.model_dump_json())
            row.rubric, row.marks_published_at = rubric.model_dump_json(), now()
            db.add(row)
        for key in keys[::2]:
            last = {"submission_id": f"{key}-{EACH - 1}"}
            db.add(Marking(module=QR.id, items=["1", str(key % 7 + 2)], marker_id=1, **last))
            db.execute(insert(Team).values(id=key, module="M07.0", **here))
            db.add_all(TeamMember(user_id=key + n, module="M07.0", team_id=key) for n in (0, 1))
        for key in keys[::10]:
            last = {"submission_id": f"{key}-{EACH - 1}"}
            db.add(Comment(author_id=key, by_staff=False, sent_at=now(), text="Why?", **last))
            db.add(Conversation(module=QR.id, state="OPEN", since=now(), asks_regrade=True, **last))
            db.get_one(Standing, (key, QR.id)).extension_days = 2
        standings.refresh(db, QR.id)
        specimen = Specimen(submission_id=f"2-{EACH - 1}")
        db.add(NamedMistake(module=QR.id, title="Named", hint="Mend it.", specimens=[specimen]))


def add_course(service, number, students):
    """The first course's instructor teaches it too."""
    offering = creating.from_checked(service, creating.NewCourse(slug=f"c{number}"), COURSE)
    with service.classroom(offering.id).sessions.begin() as db:
        users.add_user(db, users.FIRST_INSTRUCTOR, Role.INSTRUCTOR)
        for n in range(students):
            user = users.add_user(db, f"c{number}s{n}@example.edu", Role.STUDENT)
            same = {"user": user, "module": QR.id, "ref_deps": True, "seed": 0, "state": State.DONE}
            for attempt in range(5):
                sent = Submission(id=f"c{number}-{n}-{attempt}", status="FAIL", score=0.5, **same)
                sent.owners = [Owner(user_id=user.id)]
                db.add(sent)
        standings.refresh(db, QR.id)


def build(folder, students):
    """Returns a token for each role."""
    with closing(Service(Settings(data_dir=folder))) as service:
        tokens = fill(service.classroom(), students)
        add_the_term(service.classroom(), students)
        for number in range(1, max(2, students // 100)):
            add_course(service, number, min(students, 100))
    return tokens


@contextmanager
def asking(folder, tokens):
    """Gives a function from a role and a path to the page's seconds and its number of queries."""
    queries = []
    with (
        closing(Service(Settings(data_dir=folder))) as service,
        TestClient(create_app(service)) as client,
    ):
        event.listen(service.sessions, "do_orm_execute", queries.append)

        def ask(role, path):
            queries.clear()
            start = time.perf_counter()
            response = client.get(path, headers={"Authorization": f"Bearer {tokens[role]}"})
            assert response.status_code == 200, path
            return time.perf_counter() - start, len(queries)

        yield ask


def measure(*sizes, repeats=REPEATS):
    """For each page and size: (median seconds, queries). The sizes take turns."""
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        folders = {size: Path(root, str(size)) for size in sizes}
        sites = [stack.enter_context(asking(f, build(f, size))) for size, f in folders.items()]
        found = {}
        for role, paths in PAGES.items():
            for path in paths:
                _, *rounds = [[ask(role, path) for ask in sites] for _ in range(repeats + 1)]
                found[f"{role} {path}"] = [
                    (statistics.median(seconds for seconds, _ in each), each[-1][1])
                    for each in zip(*rounds, strict=True)
                ]
        return found


if __name__ == "__main__":
    for page, ((seconds, queries), (slower, more)) in measure(200, 2000).items():
        print(f"{slower / seconds:.2f}x {1000 * slower:3.0f} ms, queries {queries}/{more}: {page}")
