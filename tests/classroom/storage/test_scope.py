"""A course's session reaches no other course's rows, whatever the statement."""

from contextlib import closing

import pytest
from sqlalchemy import delete, exists, func, insert, literal, select, update
from sqlalchemy.orm import aliased

from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import Owner, Regrade, RegradeItem, Result, Submission, User
from tests.support.canned_site import CannedSite
from tests.support.toy import send_base


@pytest.fixture
def db(new_database, store):
    """The first course's. It has one submission, and another course has two."""
    with closing(CannedSite(new_database(store))) as site:
        other = site.add_course("other")
        for where in (other, site, other):
            send_base(where.new_client()).raise_for_status()
        with site.classroom.sessions() as session:
            yield session


def test_every_kind_of_statement_sees_one_course(db):
    twin = aliased(Submission)
    counts = [
        select(func.count(Submission.id)),
        select(func.count(twin.id)),
        select(func.count()).where(Submission.module == "base"),
        select(func.count()).select_from(Owner).join(Submission),
        select(func.count(Result.id)).where(Result.submission_id.in_(select(Submission.id))),
        select(func.count(Result.id)).where(exists().where(Submission.id == Result.submission_id)),
        select(func.count()).select_from(select(Submission.id).subquery()),
        select(select(func.count()).where(Submission.seed >= 0).scalar_subquery()),
    ]
    assert [db.scalar(query) for query in counts] == [1] * len(counts)
    assert {db.scalar(query, execution_options=ALL_COURSES) for query in counts} == {3}

    everyone = db.scalars(select(User.id), execution_options=ALL_COURSES).all()
    assert sum(db.get(User, key) is not None for key in everyone) == 2
    assert db.execute(update(Submission).values(tries=9)).rowcount == 1
    db.add(regrade := Regrade(module="base"))
    db.flush()
    chosen = select(literal(regrade.id), func.row_number().over(), Submission.id)
    db.execute(insert(RegradeItem).from_select(["regrade_id", "position", "submission_id"], chosen))
    assert db.scalar(select(func.count()).select_from(RegradeItem)) == 1
    theirs = Owner.submission_id.in_(select(Submission.id))
    assert db.execute(delete(Owner).where(theirs)).rowcount == 1
