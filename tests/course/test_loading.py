import re

import pytest

from grader.course.loading import load_course
from grader.errors import CourseError
from tests.support.commands import run_command
from tests.support.courses import COURSE, QR, copy_course, mutant
from tests.support.files import write_tree
from tests.support.paths import ROOT

MANIFEST = "reference/M03.3/module.toml"


@pytest.mark.integration
def test_catalogs_run_under_plain_pytest():
    done = run_command("pytest", "-q", "-p", "no:cacheprovider", "reference", cwd=ROOT)
    assert f"{sum(len(m.tests) for m in COURSE.modules.values())} passed" in done.stdout


@pytest.mark.integration
def test_plain_pytest_takes_other_code_from_pythonpath(tmp_path):
    write_tree(tmp_path, {QR.path: mutant("s06").source})
    arguments = ("-q", "-p", "no:cacheprovider", "reference/M03.3", "-k", "not_modified")
    assert (
        "1 failed"
        in run_command("pytest", *arguments, cwd=ROOT, PYTHONPATH=tmp_path / "python").stdout
    )


def test_the_grader_knows_nothing_of_the_bundled_course():
    names = re.compile(r"householder|orthogonal|tinyllm|pcg32", re.IGNORECASE)
    assert not [path for path in (ROOT / "grader").rglob("*.py") if names.search(path.read_text())]


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ((MANIFEST, "needs =", "neds ="), r"module.toml:4: .*unknown field `neds`"),
        ((MANIFEST, '["M07.0"]', '"M07.0"'), r"module.toml:4: Expected `array`"),
        ((MANIFEST, '["M07.0"]', '["M7"]'), r"module.toml:4: there is no M7"),
        ((MANIFEST, '["M07.0"]', '["M03.3"]'), r"module.toml:4: modules need each other"),
        ((MANIFEST, '["M07.0"]', "[M07]"), r"module.toml:4: Invalid value"),
        ((MANIFEST, "test_zero_pivot", "test_zero"), r"module.toml:\d+: there is no test_zero"),
        ((MANIFEST, '"qr_householder"', '"qr"'), r"module.toml:3: there is no qr$"),
        ((MANIFEST, "linalg/qr.py", "qr.py"), r"module.toml:2: .*python/tinyllm/qr.py is missing"),
        (("mutants/M03.3/s08.toml", "return gain * W", "return W"), r"s08.toml:9: .* 0 times"),
        (("reference/M07.0/test_rv.py", "from rv", "form rv"), r"test_rv.py:1: "),
        (
            ("mutants/M03.3/s08.toml", "title =", "untrusted = true\ntitle ="),
            r"s08.toml:\d+: a student",
        ),
    ],
)
def test_a_mistake_in_a_course_is_reported_with_file_and_line(tmp_path, edit, complaint):
    with pytest.raises(CourseError, match=complaint):
        load_course(copy_course(tmp_path, edits=[edit]))


@pytest.mark.parametrize("path", [MANIFEST, f"reference/M03.3/{QR.path}"])
def test_a_file_that_is_not_utf_8_is_reported_with_its_line(tmp_path, path):
    content = (ROOT / path).read_bytes()
    write_tree(copy_course(tmp_path), {path: content + b"# caf\xe9\n"})
    with pytest.raises(CourseError, match=f":{len(content.splitlines()) + 1}: save it as UTF-8"):
        load_course(tmp_path)
