import sqlite3
import tempfile
from contextlib import closing

import pytest
from sqlalchemy import select

from grader.classroom.storage import backup
from grader.classroom.storage.database import open_database
from grader.classroom.storage.tables import Table
from tests.classroom.storage.keep_schema import assert_the_class_goes_on, live_a_little
from tests.support.commands import call_command
from tests.support.courses import copy_course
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
            if name not in ("heartbeats", "handshakes")
        }
    engine.dispose()
    return found


@pytest.mark.exhaustive
def test_a_class_moves_from_sqlite_to_postgresql_and_back(new_database, tmp_path, started):
    first, second, third = map(new_database, ("sqlite", "postgresql", "sqlite"))
    course = tmp_path / "course"
    copy_course(course, TOY)
    (course / "reference/base/answers.bin").write_bytes(bytes(range(256)))
    manifest = course / "reference/base/module.toml"
    manifest.write_text(f'private = ["answers.bin"]\n{manifest.read_text()}')
    server = started(
        Server(tmp_path, GRADER_DATABASE_URL=first, GRADER_COURSE=course, GRADER_WORKERS=1)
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
        Server(
            tmp_path, GRADER_DATABASE_URL=second, GRADER_COURSE=course, GRADER_TAKEOVER_SECONDS=2
        )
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


@pytest.mark.parametrize("name", ["Fall%202026", "why? #1 a+b&c=d@e:f 100% ü"])
def test_a_path_means_what_it_says(tmp_path, monkeypatch, name):
    folder = tmp_path / name
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    for data, *arguments in [
        ("old", "user", "add", "ada@example.edu"),
        ("old", "backup", f"{name}/{name}.db"),
        ("new", "restore", f"{name}/{name}.db"),
    ]:
        done = call_command("grader", *arguments, cwd=tmp_path, GRADER_DATA_DIR=folder / data)
        assert done.returncode == 0, done.stderr
    assert list(tmp_path.iterdir()) == [folder]
    for file in (f"{name}.db", "old/grader.db", "new/grader.db"):
        with closing(sqlite3.connect(folder / file)) as database:
            assert database.execute("SELECT email FROM users").fetchall() == [("ada@example.edu",)]
    with closing(sqlite3.connect(folder / "new/grader.db")) as database:
        assert database.execute("SELECT count(*) FROM workflow_status").fetchone() == (0,)


def test_a_backup_that_does_not_read_back_is_not_written(new_database, tmp_path, monkeypatch):
    url, elsewhere = new_database("sqlite"), new_database("sqlite")
    open_database(url).dispose()
    monkeypatch.setattr(backup, "sqlite_url", lambda _: elsewhere)
    done = grader_on(url, "backup", tmp_path / "class.db")
    assert done.returncode == 5 and "was not written" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_mistyped_data_folder_is_not_backed_up_as_an_empty_class(tmp_path):
    done = call_command("grader", "backup", tmp_path / "a.db", GRADER_DATA_DIR=tmp_path / "typo")
    assert done.returncode == 5 and "There is no class at" in done.stderr
    assert not list(tmp_path.iterdir())
