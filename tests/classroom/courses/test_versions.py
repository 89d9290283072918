"""A server takes up a changed course only if it loads and its references pass."""

import pytest

from tests.support.commands import run_command
from tests.support.courses import copy_course
from tests.support.paths import TOY
from tests.support.processes import eventually
from tests.support.server import Server
from tests.support.toy import send_base

CATALOG = "reference/base/test_base.py"


@pytest.mark.exhaustive
def test_only_a_sound_change_is_taken_up_and_reports_name_their_version(
    tmp_path, new_database, store, started
):
    course = copy_course(tmp_path / "course", TOY)
    url = new_database(store)
    server = started(Server(tmp_path, GRADER_COURSE=course, GRADER_DATABASE_URL=url))
    student, sound = server.new_client(), (course / CATALOG).read_text()

    def overview():
        return server.instructor.get("/api/v1/overview").json()

    first = overview()["course_version"]
    for addition, complaint in [
        ("def test_more(:", "test_base.py:6: "),
        ("def test_more(): assert split('a') == []", "The reference of base does not pass"),
    ]:
        (course / CATALOG).write_text(sound + addition)
        eventually(lambda complaint=complaint: complaint in overview()["course_problem"])
        report = send_base(student).json()["report"]
        assert (report["status"], report["course_version"]) == ("PASS", first)

    server.stop(kill=True)
    server.start()
    del server.instructor
    student.base_url = server.url
    assert "was not taken up" in server.instructor.get("/dashboard").text
    assert overview()["course_version"] == first

    (course / CATALOG).write_text(sound + "def test_more(): assert split('a') == ['a']")
    eventually(lambda: overview()["course_version"] != first)
    report = send_base(student).json()["report"]
    assert (len(report["tests"]), report["course_version"]) == (2, overview()["course_version"])
    assert overview()["course_problem"] == ""


def test_a_first_course_that_fails_stops_the_server(tmp_path, pool):
    course = copy_course(tmp_path, TOY, [(CATALOG, '["a", "b"]', "[]")])
    done = run_command(
        "grader", "serve", "--port", 0, GRADER_COURSE=course, GRADER_DATA_DIR=tmp_path
    )
    assert done.returncode == 5 and "\nThe reference of base does not pass" in done.stderr
