"""Public and private data files."""

import os

import pytest

from grader.course.loading import load_course
from grader.environments import cache
from grader.environments.building import build
from grader.environments.sides import sides_of
from grader.errors import BuildError, CourseError
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from tests.support.assignments import checked, failed, new_module
from tests.support.files import write_tree
from tests.support.grading import grade, not_passed

SOLUTION = """
from pathlib import Path
def read(path): return Path(path).read_text()
def beside(): return read(Path(__file__).parent / "data/words.txt")
def shout():
    Path("loud.txt").write_text(read("data/words.txt").upper())
    return "loud.txt"
def pry(): return []
"""
TESTS = """
from pathlib import Path
from solution import *
HERE = Path(__file__).parent
def test_paths():
    words = HERE / "data/words.txt"
    assert read(words) == read(words.resolve()) == beside() == "hey"
def test_file(): assert Path(shout()).read_text() == Path("data/answer.txt").read_text() == "HEY"
def test_reach(): assert pry() == []
"""
FILES = {
    "reference/m/module.toml": 'title = "M"\nfile = "solution.py"\ngiven = ["data"]\n'
    'private = ["data"]',
    "reference/m/python/solution.py": SOLUTION,
    "reference/m/python/data/words.txt": "hey",
    "reference/m/test_solution.py": TESTS,
    "reference/m/data/answer.txt": "HEY",
}
PRYING = """
import os
def pry():
    public = Path("data/words.txt").resolve().parents[1]
    roots = [Path.cwd().parent, public, public.parent.parent / "closed", Path("/data")]
    names = [name for root in roots for _, _, names in os.walk(root) for name in names]
    return [name for name in names if "answer" in name] + [*filter(os.path.exists, PLACES)]
"""


def grader_of(pool, folder, more=()):
    course = load_course(write_tree(folder, FILES | dict(more)))
    build(course, pool.runtime, print)
    return Grader(course, pool, scorer)


def test_a_solution_reads_public_data_and_cannot_reach_private_data(any_pool, tmp_path):
    if any_pool.runtime.name == "process" and os.geteuid():
        pytest.skip("process is unavailable: only under root does it keep secrets")
    grader = grader_of(any_pool, tmp_path)
    private = sides_of(grader.course, grader.course.modules["m"]).tests.data / "data/answer.txt"
    assert private.read_text() == "HEY"
    prying = f"{SOLUTION}\nPLACES = ['data/answer.txt', {str(private)!r}]\n{PRYING}"
    report = grade(grader, {"solution.py": prying}, "m")
    assert report.status == "PASS", report.findings


@pytest.mark.parametrize(
    ("trick", "words"),
    [
        ("return 'data/./answer.txt'", "named one of the tests' own files"),
        ("return Path('data/answer.txt')", "named one of the tests' own files"),
        (
            "open('data/answer.txt', 'w').write('HEY'); open('x', 'w').write('HEY'); return 'x'",
            "named one of",
        ),
    ],
)
def test_a_solution_cannot_pass_off_or_replace_a_private_file(pool, tmp_path, trick, words):
    code = f"{SOLUTION}\ndef shout(): {trick}"
    report = grade(grader_of(pool, tmp_path), {"solution.py": code}, "m")
    assert not_passed(report) == {"test_file": "failed"}
    assert words in report.findings[0].message


def test_the_reference_of_a_dependency_reads_no_private_file_for_a_solution(pool, tmp_path):
    more = {
        "reference/m/module.toml": FILES["reference/m/module.toml"] + '\nneeds = ["d"]',
        "reference/d/module.toml": 'title = "D"\nfile = "reader.py"',
        "reference/d/python/reader.py": "def load(name): return open(f'data/{name}.txt').read()",
        "reference/d/test_reader.py": "import reader\ndef test_it(): assert reader.load",
    }
    code = f"{SOLUTION}\nfrom reader import load\ndef pry(): return [load('words'), load('answer')]"
    report = grade(grader_of(pool, tmp_path, more), {"solution.py": code}, "m", ref_deps=True)
    assert (
        report.findings[0].message.startswith("FileNotFoundError")
        and "answer" in report.findings[0].message
    )


def test_a_tests_copy_of_a_private_file_can_be_named_and_changed(pool, tmp_path):
    solution = "import os\ndef add(path):\n    with open(path, 'a') as file: file.write('!')"
    tests = """
import shutil, solution
def test_it(tmp_path):
    solution.add(copy := shutil.copy("data/answer.txt", tmp_path))
    assert open(copy).read() == "HEY!"
"""
    more = {"reference/m/python/solution.py": solution, "reference/m/test_solution.py": tests}
    telling = f"{solution}\n    return path, os.path.basename(path)"
    assert grade(grader_of(pool, tmp_path, more), {"solution.py": telling}, "m").status == "PASS"


def test_a_file_that_is_not_listed_is_no_data(tmp_path):
    course = load_course(write_tree(tmp_path, FILES | {"reference/m/loud.txt": "left by pytest"}))
    assert list(course.modules["m"].private_data) == ["data/answer.txt"]


def test_each_file_is_stored_once_and_a_change_makes_a_new_version(tmp_path):
    before = load_course(
        write_tree(tmp_path, FILES | {"reference/m/python/data/words.txt": "once"})
    )
    build(before, None, print)
    write_tree(tmp_path, {"reference/m/unused.pdf": "-"})
    assert load_course(tmp_path).version == before.version
    after = load_course(write_tree(tmp_path, {"reference/m/data/answer.txt": "ONCE!"}))
    build(after, None, print)
    trees = {tree for c in (before, after) for tree in sides_of(c, c.modules["m"]).trees}
    assert len(trees) == 3 and after.version != before.version
    assert len({(tree / "data/words.txt").stat().st_ino for tree in trees}) == 1


def test_a_file_that_changes_while_it_is_read_leaves_nothing_behind(tmp_path):
    course = load_course(write_tree(tmp_path, FILES | {"reference/m/python/data/words.txt": "old"}))
    write_tree(tmp_path, {"reference/m/python/data/words.txt": "new"})
    with pytest.raises(BuildError, match=r"words\.txt changed"):
        build(course, None, print)
    assert not any(tree.exists() for tree in sides_of(course, course.modules["m"]).trees)
    assert not (
        cache.root() / "files" / course.modules["m"].public_data["data/words.txt"].digest
    ).exists()


def test_data_past_the_limit_is_refused_without_being_read(tmp_path):
    with (
        write_tree(tmp_path, FILES).joinpath("reference/m/python/data/huge.bin").open("wb") as file
    ):
        file.truncate(2**40)
    with pytest.raises(CourseError, match=r"past 512 MiB .* The largest is .*huge\.bin"):
        load_course(tmp_path)


def test_a_run_shows_which_files_are_public(pool, tmp_path):
    solution = """
def total(path):
    with open("sum.txt", "w") as file: file.write(str(sum(map(int, open(path)))))
"""
    tests = """
import pytest
from pathlib import Path
from adding import total
CASES = Path(__file__).parent.parent / "cases"
@pytest.mark.parametrize("n", [1, 2])
def test_it(n):
    total(CASES / f"{n}.in")
    assert open("sum.txt").read() == (CASES / f"{n}.out").read_text()
"""
    files = {
        "adding.py": solution,
        "tests/test_sums.py": tests,
        "sum.txt": "stale",
        "notes.txt": "-",
    }
    files |= {"cases/1.in": "1\n2", "cases/1.out": "3", "cases/2.in": "5", "cases/2.out": "5"}
    made = new_module(tmp_path, files, "adding.py", "tests", "--quick")
    assert "can read: cases/1.in, cases/2.in\n" in made.stdout, made.stderr
    assert "Only the tests can read: cases/1.out, cases/2.out\n" in made.stdout
    assert checked(tmp_path, {"adding.py": solution})["status"] == "PASS"
    assert failed(checked(tmp_path, {"adding.py": solution.replace("sum(map", "max(map")}))
    refused = new_module(tmp_path, files, "adding.py", "tests", "--private", "cases", module="n")
    assert "so that cannot be private" in refused.stderr
