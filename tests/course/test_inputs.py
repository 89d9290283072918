import pytest

from grader.course.loading import course_from
from grader.course.locks import INPUTS_LOCK
from grader.environments.locking import locked
from grader.environments.sides import sides_of
from grader.errors import CourseError
from tests.support.courses import one_module
from tests.support.inputs import EMPTY_LOCK, module_files

SOLUTION = "def twice(x): return 2 * x\ndef half(x): return x / 2\ndef _own(x): ...\nclass Box: ..."
TESTS = "from solution import twice\ndef test_one(): assert twice(1) == 2"
INFORMING = "test_twice_on_generated_inputs"


def loaded(inputs, tests=TESTS, manifest="", more=EMPTY_LOCK):
    return course_from(module_files(SOLUTION, tests, inputs, manifest) | more)


def test_a_line_informs_and_points_make_it_count():
    inputs = 'twice = "integers()"\nhalf = { strategy = "floats()", points = 3 }'
    module = loaded(inputs).module("m")
    assert [(t.name, t.settings.points, t.informs) for t in module.tests] == [
        ("test_one", 1, False),
        ("test_half_on_generated_inputs", 3, False),
        (INFORMING, 0, True),
    ]
    assert module.judged_tests == list(module.tests[:2])


def test_a_function_of_another_file_is_found():
    more = EMPTY_LOCK | {"reference/m/python/other.py": b"def twice(x): ...\ndef thrice(x): ..."}
    inputs = 'twice = "none()"\nthrice = "none()"\n"other.twice" = "none()"'
    tests = loaded(inputs, TESTS, 'more_files = ["other.py"]', more).module("m").tests_on_inputs
    assert [test.inputs.module for test in tests] == ["solution", "other", "other"]


@pytest.mark.parametrize(
    ("inputs", "problem"),
    [
        ('twise = "integers()"', r"toml:5: inputs of twise: .* Those are: half, twice"),
        ('_own = "integers()"', "no function that students write"),
        ('Box = "integers()"', "no function that students write"),
        ('half = "none()"\ntwice = "integers("', "toml:6: inputs of twice: .* not Python"),
        ('twice = { strategy = "integers()", point = 1 }', "unknown field `point`"),
        ("twice = { points = 1 }", "missing required field `strategy`"),
        ('twice = { strategy = "integers()", examples = 5000 }', "<= 2000"),
    ],
)
def test_what_is_wrong_is_named(inputs, problem):
    with pytest.raises(CourseError, match=problem):
        loaded(inputs)


def test_an_informing_test_is_no_part_of_the_catalog():
    line = 'twice = "integers()"'
    with pytest.raises(CourseError, match=f"has a {INFORMING} already"):
        loaded(line, f"{TESTS}\ndef {INFORMING}(): ...")
    with pytest.raises(CourseError, match="at least one test must be visible"):
        loaded(line, manifest='tests.test_one.visibility = "hidden"')
    mutant = f'title = ""\nhint = ""\nkilled_by = ["{INFORMING}"]\nedits = [{{old="*", new="+"}}]'
    with pytest.raises(CourseError, match=f"there is no {INFORMING}"):
        loaded(line, more=EMPTY_LOCK | {"mutants/m/plus.toml": mutant.encode()})


@pytest.mark.parametrize("lock", [{}, {INPUTS_LOCK: EMPTY_LOCK[INPUTS_LOCK] + b"\n./evil"}])
def test_hypothesis_must_be_locked(lock):
    with pytest.raises(CourseError, match=r"need Hypothesis\. Run `grader lock`"):
        loaded('twice = "integers()"', more=lock)


def test_the_lock_goes_with_the_last_line():
    course = loaded("")
    assert INPUTS_LOCK in course.files.keys() - locked(course.files, course.manifest).keys()


def test_no_other_container_changes():
    pin = f"\nhypothesis==6 --hash=sha256:{'0' * 64}".encode()
    course = loaded('twice = "integers()"', more={INPUTS_LOCK: EMPTY_LOCK[INPUTS_LOCK] + pin})
    without = one_module(SOLUTION, TESTS)
    ours, theirs = (sides_of(each, each.module("m")) for each in (course, without))
    assert (ours.solution, ours.tests, ours.shared) == (
        theirs.solution,
        theirs.tests,
        theirs.shared,
    )
    assert ours.inputs.test_packages and ours.inputs.is_for_tests
