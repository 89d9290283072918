import subprocess
import sys
import zipfile

import pytest

from tests.support.courses import COURSE, QR
from tests.support.paths import ROOT, SAMPLES
from tests.support.server import Server, submit

pytestmark = pytest.mark.exhaustive

LOOKS_FOR_THE_COURSE = """
import glob, sys
assert not [found for place in sys.path for found in glob.glob(place + "/grader/_bundled")]
assert not glob.glob({venv!r} + "/lib/*/site-packages/grader")
"""


def test_a_wheel_and_a_git_url_each_grade_and_serve_outside_the_checkout(
    git_url, tmp_path, started
):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".pyc")]
    run(sys.executable, "-m", "venv", "venv")
    programs = tmp_path / "venv/bin"
    pinned = ("--constraint", ROOT / "requirements.lock")

    for number, source in enumerate([(wheel, *pinned), (git_url, "--no-deps")]):
        run(programs / "pip", "install", *source)
        assert "PASS M03.3: 24 of 24" in run(programs / "ol", "check", QR.id, SAMPLES / "correct")
        run(programs / "grader", "export", "gradescope", QR.id)
        server = started(Server(tmp_path / f"data{number}", program=programs / "grader"))
        student = server.new_client()
        code = LOOKS_FOR_THE_COURSE.format(venv=str(programs.parent)).encode() + QR.reference
        report = submit(student, {"qr.py": code}, ref_deps="true").json()["report"]
        assert (report["status"], report["course_version"]) == ("PASS", COURSE.version)
        assert "<math" in student.get(f"/modules/{QR.id}").text
        assert student.get("/static/site.css").status_code == 200
        server.stop(kill=True)
        run(programs / "pip", "uninstall", "--yes", "mutation-grader")
