"""Stored data opens, whole: after a migration, a backup, and a move to another database."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from grader.classroom.database import open_database
from grader.classroom.tables import Table
from tests.classroom.keep_schema import PASSWORD, live_a_little
from tests.server import Server, start_worker
from tests.support import DATA, ROOT, TOY, eventually, run_command
from tests.web.toy import send_base

SCHEMAS = sorted((DATA / "databases").glob("*.sql"))


def grader_on(url, *arguments):
    return run_command("grader", *arguments, GRADER_DATABASE_URL=url)


def contents(url):
    engine = open_database(url)
    with engine.connect() as connection:
        found = {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in Table.metadata.tables.items()
            if name != "heartbeats"
        }
    engine.dispose()
    return found


def assert_the_class_goes_on(server):
    """The class that `live_a_little` leaves."""
    staff = server.instructor
    sent = staff.get("/api/v1/submissions").json()["items"][::-1]
    documents = [staff.get(f"/api/v1/submissions/{each['id']}?wait=60").json() for each in sent]
    assert [each["report"]["status"] for each in documents] == ["BLOCKED", "PASS", "FAIL", "PASS"]
    assert documents[1]["earlier_results"] and documents[2]["comments"][0]["text"] == "Close."
    assert staff.get(f"/api/v1/submissions/{sent[2]['id']}/files/0").content.endswith(b"\xa9\r\n")
    assert "Zoë Null,007,,100.00,80.00" in staff.get("/api/v1/gradebook.csv").text
    visitor = server.client()
    csrf = visitor.get("/sign-in").text.partition('name="csrf" value="')[2].partition('"')[0]
    form = {"email": sent[0]["email"], "password": PASSWORD, "csrf": csrf}
    assert visitor.post("/sign-in", data=form).status_code == 303
    assert send_base(server.new_client()).json()["status"] == "PASS"


def test_the_migrations_give_the_schema_that_the_code_expects(new_database, store):
    with open_database(new_database(store)).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_each_schema_has_a_kept_database():
    revisions = (ROOT / "grader/classroom/migrations/versions").glob("*.py")
    assert [path.stem for path in SCHEMAS] == sorted(path.name[:4] for path in revisions)


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda path: path.stem)
def test_a_kept_database_migrates_whole(schema, tmp_path, started):
    with closing(sqlite3.connect(tmp_path / "grader.db")) as old:
        old.executescript(schema.read_text())
        queries = [
            f"SELECT {', '.join(row[1] for row in columns)} FROM {name}"
            for name in Table.metadata.tables
            if (columns := old.execute(f"PRAGMA table_info({name})").fetchall())
        ]
        before = [old.execute(query).fetchall() for query in queries]
        open_database(f"sqlite:///{tmp_path}/grader.db").dispose()
        assert all(before) and [old.execute(query).fetchall() for query in queries] == before
    assert_the_class_goes_on(
        started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_TAKEOVER_SECONDS=2))
    )


def test_a_worker_that_starts_before_the_course_is_there_waits_for_it(tmp_path, started):
    with closing(sqlite3.connect(tmp_path / "grader.db")) as old:
        old.executescript(SCHEMAS[0].read_text())
    settings = {"GRADER_WORKERS": 1, "GRADER_TAKEOVER_SECONDS": 2}
    log = tmp_path / "log"
    started(start_worker(f"sqlite:///{tmp_path}/grader.db", log=log, **settings))
    eventually(lambda: "took over" in log.read_text())
    assert_the_class_goes_on(started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_WORKERS=0)))


def test_a_class_moves_from_sqlite_to_postgresql_and_back(new_database, tmp_path, started):
    first, second, third = map(new_database, ("sqlite", "postgresql", "sqlite"))
    server = Server(tmp_path, GRADER_DATABASE_URL=first, GRADER_COURSE=TOY, GRADER_WORKERS=1)
    live_a_little(server)
    server.stop(kill=True)
    with closing(sqlite3.connect(first.removeprefix("sqlite:///"))) as database, database:
        database.execute("UPDATE submissions SET state = 'QUEUED' WHERE state = 'RUNNING'")
    assert all(contents(first).values())

    for source, file, target in ((first, "one", second), (second, "two", third)):
        assert "submissions: 4" in grader_on(source, "backup", tmp_path / file).stdout
        assert (tmp_path / file).stat().st_mode & 0o077 == 0
        assert grader_on(target, "restore", tmp_path / file).returncode == 0
        assert contents(target) == contents(first)
    moved = started(
        Server(tmp_path, GRADER_DATABASE_URL=second, GRADER_COURSE=TOY, GRADER_TAKEOVER_SECONDS=2)
    )
    assert_the_class_goes_on(moved)
    assert "submissions: 5" in grader_on(second, "backup", tmp_path / "while running").stdout


def test_backup_and_restore_overwrite_nothing(new_database, tmp_path):
    url, file = new_database("sqlite"), tmp_path / "backup.db"
    grader_on(url, "user", "add", "ada@example.edu")
    grader_on(url, "backup", file)
    before = contents(url)
    (tmp_path / "half.db").write_bytes(file.read_bytes()[:20_000])
    for arguments, words in [
        (("backup", file), "is there already"),
        (("restore", file), "is not empty"),
        (("restore", tmp_path / "half.db"), "is not a whole backup"),
    ]:
        done = grader_on(url, *arguments)
        assert done.returncode == 5 and words in done.stderr
    assert contents(url) == before
