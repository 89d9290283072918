from grader.course.loading import course_from
from grader.grading.dependencies import StoredPass
from grader.grading.engine import Grader, Request
from grader.mutation.student_tests import scorer
from tests.support.files import files_of

LOW, HIGH = "def low(): return 1\n", "from low import low\ndef high(): return low() + 1\n"
TESTS = "from low import low\nfrom high import high\ndef test_it(): assert high() == low() + 1\n"
FILES = {
    "low/module.toml": 'title = "M"\nfile = "low.py"',
    "low/python/low.py": LOW,
    "low/test_low.py": "from low import low\ndef test_a(): assert low()",
    "high/module.toml": 'title = "M"\nfile = "high.py"\nneeds = ["low"]\ncpu_seconds = 0.5',
    "high/python/high.py": HIGH,
    "high/test_high.py": "from high import high\ndef test_a(): assert high()",
}
COURSE = course_from({f"reference/{path}": text.encode() for path, text in FILES.items()})
SENT = files_of({"high.py": HIGH, "test_high.py": TESTS})


def test_a_dependencys_slow_demo_is_left_out_for_the_tests_too(pool):
    earlier = StoredPass("x", files_of({"low.py": LOW + "for i in range(10**10):\n    low()\n"}))
    request = Request(COURSE.module("high"), SENT, stored=lambda _: earlier)
    report = Grader(COURSE, pool, scorer).grade(request)
    assert (report.status, report.mutation.tests) == ("PASS", ["test_it"])
