import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from grader.classroom.storage.database import open_database
from grader.classroom.storage.tables import Table
from tests.classroom.storage.keep_schema import assert_the_class_goes_on, live_a_little
from tests.support.commands import call_command
from tests.support.paths import TOY
from tests.support.server import Server


def grader_on(url, *arguments):
    return call_command("grader", *arguments, GRADER_DATABASE_URL=url)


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


@pytest.mark.exhaustive
def test_a_class_moves_from_sqlite_to_postgresql_and_back(new_database, tmp_path, started):
    first, second, third = map(new_database, ("sqlite", "postgresql", "sqlite"))
    server = started(
        Server(tmp_path, GRADER_DATABASE_URL=first, GRADER_COURSE=TOY, GRADER_WORKERS=1)
    )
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
