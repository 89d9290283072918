"""How the time to group a class grows: 2,000 submissions against 200.

The reports are made up. Half fall into ten groups, and each of the others is alone in its own.
"""

import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import replace

from sqlalchemy import insert

from grader.classroom.accounts.users import first_instructor
from grader.classroom.analytics.rates import rates
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes import groups, named, naming
from grader.classroom.mistakes.signing import signed
from grader.classroom.storage.tables import Role, Standing, State, Submission, User
from grader.grading.feedback import signatures
from tests.support.canned import canned
from tests.support.canned_site import CannedSite
from tests.support.toy import COURSE

MODULE = COURSE.module("base")


def reports_of(count):
    report = canned("base_wrong")
    answers = (number % 20 if number % 2 else 100 + number for number in range(count))
    return {
        number: replace(report, tests=[replace(report.tests[0], code="f()", actual=str(answer))])
        for number, answer in enumerate(answers, 100)
    }


def store(site, reports):
    """A student for each report."""
    same = {"module": MODULE.id, "ref_deps": False, "seed": 0, "state": State.DONE}
    with site.classroom.sessions.begin() as db:
        db.execute(
            insert(User),
            [{"id": n, "email": f"{n}", "role": Role.STUDENT, "course_id": 1} for n in reports],
        )
        sent = [Submission(id=str(n), user_id=n, **same) for n in reports]
        db.add_all(sent)
        db.flush()
        db.add_all(Standing(user_id=s.user_id, module=s.module, latest_id=s.id) for s in sent)
        db.add_all(signed(s, catalog_of(COURSE, MODULE).key, reports[s.user_id]) for s in sent)
    with site.classroom.sessions() as db:
        staff = site.classroom.viewer(db, first_instructor(db))
        largest = groups.unexplained(staff, MODULE).items[0]
        naming.name(staff, MODULE, naming.NewName(group=largest.key, title="t", hint="h"))


def read_the_dashboard(site, db):
    staff = site.classroom.viewer(db, first_instructor(db))
    return groups.unexplained(staff, MODULE), named.named(staff, MODULE), rates(staff, MODULE, "")


def cpu_seconds(work, repeats):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return statistics.median(once() for _ in range(repeats))


def measure(count):
    reports = reports_of(count)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(CannedSite(f"sqlite:///{folder}/grader.db")) as site,
        site.classroom.sessions() as db,
    ):
        return {
            "grouping reports in memory": cpu_seconds(lambda: signatures.groups(reports), 15),
            "signing and storing them": cpu_seconds(lambda: store(site, reports), 1),
            "the dashboard's lists": cpu_seconds(lambda: read_the_dashboard(site, db), 15),
        }


if __name__ == "__main__":
    measure(20)  # It warms the caches of statements.
    small, large = measure(200), measure(2000)
    for what, seconds in large.items():
        print(f"{seconds / small[what]:4.1f}x for 10x the class, {1000 * seconds:.0f} ms: {what}")
