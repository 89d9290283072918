"""Stored data opens, whole: after a migration, a backup, and a move to another database."""

import sqlite3
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from grader.classroom.service import Service
from grader.classroom.storage.database import open_database
from grader.classroom.storage.tables import Table
from grader.errors import UsageError
from grader.settings import Settings
from tests.classroom.storage.keep_schema import assert_the_class_goes_on
from tests.support.commands import call_command
from tests.support.paths import DATA, ROOT, TOY
from tests.support.processes import eventually
from tests.support.server import Server, start_worker
from tests.support.speeds import exhaustive

SCHEMAS = sorted((DATA / "databases").glob("*.sql"))


def lay_out(dump, folder):
    with closing(sqlite3.connect(folder / "grader.db")) as database:
        database.executescript(dump.read_text())


def test_the_migrations_give_the_schema_that_the_code_expects(new_database, store):
    engine = open_database(new_database(store))
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []
    engine.dispose()


def test_deleting_a_row_reads_no_table_whole_for_what_refers_to_it():
    lacking = [
        key.parent
        for table in Table.metadata.sorted_tables
        for key in table.foreign_keys
        if key.parent.name != "course_id"  # A course is one row, and so one reading.
        if not any(
            key.parent is index.columns[0]
            for index in (*table.indexes, *table.constraints - table.foreign_key_constraints)
        )
    ]
    assert not lacking


def test_each_schema_has_a_kept_database():
    revisions = (ROOT / "grader/classroom/storage/migrations/versions").glob("*.py")
    assert [path.stem for path in SCHEMAS] == sorted(path.name[:4] for path in revisions)


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda path: path.stem)
def test_a_kept_database_migrates_whole(schema, tmp_path):
    with closing(sqlite3.connect(tmp_path / "grader.db")) as old:
        old.executescript(schema.read_text())
        queries = [
            f"SELECT {', '.join(row[1] for row in columns)} FROM {name} ORDER BY rowid"
            for name in Table.metadata.tables
            if (columns := old.execute(f"PRAGMA table_info({name})").fetchall())
        ]
        before = [old.execute(query).fetchall() for query in queries]
        open_database(f"sqlite:///{tmp_path}/grader.db").dispose()
        queries = [_since_accounts(query) for query in queries]
        assert all(before) and [old.execute(query).fetchall() for query in queries] == before
        assert not old.execute("PRAGMA foreign_key_check").fetchall()


def _since_accounts(query):
    if " FROM credentials" in query:
        return query.replace("user_id", "account_id")
    of_the_account = "(SELECT password_hash FROM accounts WHERE id = account_id)"
    return query.replace("password_hash", of_the_account) if " FROM users" in query else query


@pytest.mark.parametrize(
    "schema", [*map(exhaustive, SCHEMAS[:-1]), SCHEMAS[-1]], ids=lambda path: path.stem
)
def test_a_kept_class_goes_on_and_its_queued_submission_is_graded(schema, tmp_path, started):
    lay_out(schema, tmp_path)
    assert_the_class_goes_on(
        started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_TAKEOVER_SECONDS=2))
    )


@pytest.mark.exhaustive
def test_a_worker_that_starts_before_the_course_is_there_waits_for_it(tmp_path, started):
    lay_out(SCHEMAS[0], tmp_path)
    settings = {"GRADER_WORKERS": 1, "GRADER_TAKEOVER_SECONDS": 2}
    log = tmp_path / "log"
    started(start_worker(f"sqlite:///{tmp_path}/grader.db", log=log, **settings))
    eventually(lambda: "took over" in log.read_text())
    assert_the_class_goes_on(started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_WORKERS=0)))


def test_a_waiting_job_of_each_kind_is_done_after_an_upgrade(tmp_path, started):
    """The dump holds a course's review, a grade, a regrade and an audit, none of them begun."""
    lay_out(DATA / "databases/waiting_jobs/0002.sql", tmp_path)
    server = started(Server(tmp_path, GRADER_COURSE=TOY))
    eventually(
        lambda: server.query("SELECT DISTINCT status FROM workflow_status") == [("SUCCESS",)]
    )
    staff = server.instructor
    queued, failed = staff.get("/api/v1/submissions").json()["items"]
    assert (queued["status"], failed["status"]) == ("PASS", "FAIL")
    assert server.query("SELECT review FROM courses WHERE id = 2") == [("ACCEPTED",)]
    assert server.query("SELECT done, total, errors FROM regrades") == [(1, 1, 0)]
    assert '"sound":true' in server.query("SELECT document FROM audits")[0][0]
    (earlier,) = staff.get(f"/api/v1/submissions/{failed['id']}").json()["earlier_results"]
    finding = earlier["report"]["findings"][0]
    assert (finding["file"], finding["line"]) == ("base.py", 2)


def test_the_jobs_that_the_release_was_killed_in_are_done_once(tmp_path, started):
    """Release 0.1 ran each job as a step. It was killed with a grade waiting, in the middle of
    a grade, a regrade and an audit, and just after it had recorded a step of each kind.
    """
    lay_out(DATA / "databases/waiting_jobs/0002_killed.sql", tmp_path)
    server = started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_TAKEOVER_SECONDS=2))
    eventually(
        lambda: server.query("SELECT DISTINCT status FROM workflow_status") == [("SUCCESS",)]
    )
    graded = server.query("SELECT status, tries FROM submissions ORDER BY received_at")
    assert graded == [("PASS", 1), ("PASS", 2), ("PASS", 1)]
    assert server.query("SELECT done, total, errors FROM regrades") == [(1, 1, 0)] * 2
    assert server.query("SELECT count(*) FROM results") == [(5,)]
    audits = server.query("SELECT document FROM audits")
    assert ['"sound":' in document for (document,) in audits] == [True, True]


@pytest.mark.parametrize(("name", "misread"), [("a%20b", "a b/grader.db"), ("a?b", "a")])
def test_a_class_at_a_misread_path_is_not_left_behind(tmp_path, name, misread):
    def grader(*arguments):
        return call_command("grader", "user", *arguments, GRADER_DATA_DIR=tmp_path / name)

    old, right = tmp_path / misread, tmp_path / name / "grader.db"
    as_released = f"sqlite:///{right}"
    call_command("grader", "user", "add", "ada@example.edu", GRADER_DATABASE_URL=as_released)
    refused = grader("add", "bo@example.edu")
    assert refused.returncode == 5 and f"at {old}," in refused.stderr and not right.exists()
    right.parent.mkdir()
    old.rename(right)
    assert grader("link", "ada@example.edu").returncode == 0


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "rights",
    [
        "REVOKE ALL ON SCHEMA public FROM PUBLIC",
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        "GRANT ALL ON SCHEMA public TO PUBLIC",
    ],
)
def test_a_role_that_lacks_a_right_is_told_a_cure_that_works(postgres, rights):
    url = postgres.new_database()
    role = f"Role-{url[-8:]}"
    settings = Settings(database_url=url.replace("grader@", f"{role}@"))
    with psycopg.connect(url, autocommit=True) as administrator:
        administrator.execute(f'CREATE ROLE "{role}" LOGIN; {rights}')
        with pytest.raises(UsageError, match="role lacks a right") as refused:
            Service(settings)
        connections = "SELECT pid FROM pg_stat_activity WHERE usename = %s"
        eventually(lambda: not administrator.execute(connections, [role]).fetchall())
        administrator.execute(str(refused.value).splitlines()[-1])
    Service(settings).close()


@pytest.mark.exhaustive
@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_another_encoding_is_refused_unless_a_class_is_there(postgres, encoding, caplog):
    url = postgres.new_database(f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(UsageError, match=f"encoding is {encoding}.*CREATE DATABASE"):
        open_database(url)
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE alembic_version (version_num text)")
    Service(Settings(database_url=url)).close()
    assert f"encoding is {encoding}" in caplog.text
