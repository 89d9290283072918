"""`grader course`, and a course by zip on a real server."""

from functools import partial

from tests.support.commands import call_command
from tests.support.courses import copy_course
from tests.support.paths import TOY
from tests.support.processes import eventually
from tests.support.toy import send_base
from tests.support.uploads import TOY_FILES, create, zipped

CATALOG = "reference/base/test_base.py"


def test_a_folder_is_added_and_updated(empty_site, pool, tmp_path):
    grader = partial(call_command, "grader", GRADER_DATABASE_URL=empty_site.database_url)
    folder = copy_course(
        tmp_path, TOY, [("reference/words/module.toml", "title", "draft = true\ntitle")]
    )
    sound = (folder / CATALOG).read_text()
    (folder / CATALOG).write_text(f"{sound}\ndef test_more(): assert not split('a')")
    before = empty_site.all_that_is_stored()
    done = grader("course", "add", "cs1", folder)
    assert done.returncode == 5 and "The reference of base does not pass" in done.stderr
    assert "up to 40 letters" in grader("course", "add", "c s", folder).stderr
    assert empty_site.all_that_is_stored() == before

    (folder / CATALOG).write_text(sound)
    assert grader("course", "add", "CS1", folder, "--term", "Autumn").returncode == 0
    assert grader("course", "list").stdout.endswith("\tToy course\tAutumn\n")
    token = grader("user", "add", "a@example.edu", "--role", "student", "--in", "cs1").stdout
    student = empty_site.in_course("cs1").client(token.split()[-1])
    assert [each["id"] for each in student.get("/api/v1/modules").json()] == ["base"]
    assert empty_site.client(token.split()[-1]).get("/api/v1/modules").status_code == 404

    (folder / "reference/base/brief.md").write_text("New")
    done = grader("course", "update", "cs1", folder)
    assert done.returncode == 5 and "base: changed\n  Audit: " in done.stdout
    assert student.get("/api/v1/modules/base").json()["brief"] == ""
    assert grader("course", "update", "cs1", folder, "--yes").returncode == 0
    assert student.get("/api/v1/modules/base").json()["brief"] == "New"


def test_a_worker_reviews_a_zip_and_grades_in_its_course(server):
    base = {name: text for name, text in TOY_FILES.items() if name.startswith("reference/base/")}
    create(founder := server.new_client("instructor"), "zipped", zipped(base)).raise_for_status()
    staff = server.in_course("zipped").client(founder.token)
    eventually(lambda: staff.get("/api/v1/course/update").json() is None)
    assert send_base(staff).json()["status"] == "PASS"
    assert staff.delete("/api/v1/course?confirm=zipped").status_code == 204
