import pytest

from grader.errors import InvalidSubmissionError
from grader.submission.folders import read_path
from grader.submission.folders import tests_beside as beside
from grader.submission.own_tests import find_tests
from tests.support.courses import COURSE, QR
from tests.support.files import files_of, write_tree


def found(*names):
    files = {name: f"# {name}\nimport qr\ndef test_it(): pass" for name in names}
    return find_tests(COURSE, QR, files_of(files))


@pytest.mark.parametrize(
    ("names", "notes"),
    [
        (["test_qr-0b7c6f4e-52a1-4c1d-9f3e-7d2a8c5b1e90.py"], []),
        (["qr_test.py"], ["qr_test.py was scored as test_qr.py."]),
        (["check_qr.py"], ["check_qr.py was scored as test_qr.py."]),
        (["tests.py", "test_rv.py", "conftest.py"], ["tests.py was scored as test_qr.py."]),
        (["test_qr.py", "tests.py"], ["tests.py was not scored: only test_qr.py is."]),
    ],
)
def test_the_test_file_is_found_and_no_other_is_passed_over_in_silence(names, notes):
    tests = found(*names)
    assert tests.sources["test_qr"].code.startswith(f"# {names[0]}".encode())
    assert tests.notes == notes


def test_two_likely_files_are_not_guessed_between():
    with pytest.raises(InvalidSubmissionError, match=r"could each be test_qr\.py"):
        found("tests.py", "more_tests.py")


def test_the_tests_of_other_work_are_left_alone():
    assert find_tests(COURSE, QR, files_of({"test_lu.py": "def test_lu(): pass"})) is None


def test_naming_the_solution_alone_tells_which_tests_are_left_out(tmp_path):
    write_tree(tmp_path, {"qr.py": "1", "qr_test.py": "import qr\ndef test_it(): pass"})
    assert [file.name for file in read_path(tmp_path / "qr.py", COURSE, QR)] == ["qr.py"]
    assert beside(tmp_path / "qr.py", COURSE, QR) == [str(tmp_path / "qr_test.py")]


@pytest.mark.parametrize(
    ("statement", "is_left_out"),
    [
        ("unittest.main()", True),
        ("test_it()", True),
        ("while True: n = input()", True),
        ("if ALL:\n def test_more(): test_it()", False),
        ("for n in (1, 2): setattr(T, f'test_{n}', lambda self: check(n))", False),
        ("for n in (1, 2): globals()[f'test_{n}'] = check(n)", False),
    ],
)
def test_only_what_runs_the_tests_by_hand_is_left_out(statement, is_left_out):
    code = f"def check(n): pass\nclass T: pass\ndef test_it(): pass\n{statement}"
    tests = find_tests(COURSE, QR, files_of({"test_qr.py": code}))
    assert tests.sources["test_qr"].left_out == ((3,) if is_left_out else ())
