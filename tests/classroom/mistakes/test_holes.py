import pytest

from grader.classroom.jobs.follow_ups import steps
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.courses import one_module
from tests.support.grading import grade
from tests.support.inputs import built, module_files
from tests.support.paths import TOY
from tests.support.server import assert_problem, submit

REFERENCE = "def size(n): return abs(n)"
CATALOG = "from solution import size\ndef test_it(): assert size(2) == 2\n"
LET_THROUGH = ["def size(n): return n", "def size(number): return +number"]


@pytest.mark.exhaustive
def test_passes_that_differ_from_the_reference_come_with_the_test_to_add(empty_site, pool):
    course = built(pool, module_files(REFERENCE, CATALOG, 'size = "integers(-9, 9)"'))
    site, staff = empty_site, empty_site.instructor
    site.classroom.courses.offer(course.files, TOY)
    site.classroom.courses.review(2, lambda course: "")
    site.jobs.pool, site.jobs.grader = pool, lambda course: Grader(course, pool, scorer)
    for code in (*LET_THROUGH, REFERENCE):
        assert submit(site.new_client(), {"solution.py": code}, "m").json()["status"] == "PASS"
    while steps.take_next(site.jobs, course, "a worker"):
        pass

    assert staff.get("/api/v1/modules/m/groups").json()["items"] == []
    (hole,) = staff.get("/api/v1/modules/m/holes").json()["items"]
    assert (hole["students"], hole["example"]["expected"]) == (2, "1")
    assert sorted(member["code"] for member in hole["members"]) == LET_THROUGH
    assert "assert size(-1) == 1" in staff.get("/dashboard/modules/m/holes").text
    name = {"group": hole["key"], "title": "No sign", "hint": "None."}
    assert_problem(staff.post("/api/v1/modules/m/mistakes", json=name), 422, "This group passes")

    mended = Grader(one_module(REFERENCE, CATALOG + hole["test_to_add"]), pool, scorer)
    statuses = [grade(mended, {"solution.py": c}, "m").status for c in (REFERENCE, LET_THROUGH[0])]
    assert statuses == ["PASS", "FAIL"]
