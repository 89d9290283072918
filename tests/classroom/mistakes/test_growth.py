from contextlib import closing

from sqlalchemy import event

from tests.benchmarks.grouping import read_the_dashboard, reports_of, store
from tests.support.canned_site import CannedSite


def work_for(count, url):
    """The dashboard's queries, and the instructions that SQLite runs for them, in hundreds."""
    queries, ticks = [], []
    with closing(CannedSite(url)) as site, site.classroom.sessions() as db:
        store(site, reports_of(count))
        event.listen(db, "do_orm_execute", queries.append)
        db.connection().connection.set_progress_handler(lambda: ticks.append(1), 100)
        groups, (mistake,), rates = read_the_dashboard(site, db)
    assert groups.items[0].students == mistake.students == rates.named[0].students == count / 20
    return len(queries), len(ticks)


def test_ten_times_the_class_takes_the_same_queries_and_ten_times_the_work(new_database):
    (queries, work), (more_queries, more_work) = (
        work_for(count, new_database("sqlite")) for count in (200, 2000)
    )
    assert more_queries == queries and work < more_work < 11 * work
