"""What many tests share."""

import io
import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from grader.course.loading import load_course
from grader.grading.engine import Request
from grader.grading.uploads import File

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
TOY = DATA / "toy_course"
SAMPLES = ROOT / "docs" / "samples"
BIN = Path(sys.executable).parent

COURSE = load_course()
QR = COURSE.module("M03.3")
RV = COURSE.module("M07.0")
CORRECT = {
    "reference": QR.reference,
    "explicit H": (SAMPLES / "correct/qr.py").read_bytes(),
    "stored reflectors": (SAMPLES / "blocked/qr.py").read_bytes(),
    "Givens": (DATA / "correct/givens.py").read_bytes(),
}
CHAPTER_TESTS = [test.name for test in QR.tests if not test.settings.extended]

# For tests that are about something else: M03.3 without its slow sign test, sweeps or witnesses.
_QUICK_QR = replace(
    QR,
    tests=tuple(t for t in QR.tests[:10] if "statistical" not in t.settings.kinds),
    mutants=tuple(
        replace(m, manifest=structs.replace(m.manifest, witnesses=())) for m in QR.mutants
    ),
)
QUICK_COURSE = replace(COURSE, modules=COURSE.modules | {QR.id: _QUICK_QR})


def unavailable(what, reason):
    """Skip, unless this run was told that `what` must be there."""
    if what in os.environ.get("TESTS_REQUIRE", "").split():
        pytest.fail(f"{what} is required, but: {reason}")
    pytest.skip(f"{what} is unavailable: {reason}")


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def files_of(named):
    return [File(name, as_bytes(content)) for name, content in named.items()]


def grade(grader, files, module="M03.3", **options):
    return grader.grade(Request(grader.course.module(module), files_of(files), **options))


def verdicts(report):
    return {test.name: test.verdict for test in report.tests}


def not_passed(report):
    return {name: verdict for name, verdict in verdicts(report).items() if verdict != "passed"}


def suspects(report):
    return [mutant.id for mutant in report.mutants if mutant.verdict == "suspected"]


def mutant(mutant_id):
    return next(mutant for mutant in QR.mutants if mutant.id == mutant_id)


def zipped(named, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in named.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_tree(folder, named):
    for name, content in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def copy_course(folder, source=ROOT, edits=()):
    """A copy of a course, with each (path, old, new) applied."""
    for part in ("reference", "mutants"):
        shutil.copytree(source / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for path, old, new in edits:
        text = (folder / path).read_text()
        assert old in text
        (folder / path).write_text(text.replace(old, new, 1))
    return folder


def run_command(program, *arguments, cwd=None, **environment):
    return subprocess.run(
        [BIN / program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )


def descendants(pid):
    """Every live process below `pid`."""
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            for child in map(int, children.read_text().split()):
                found += [child, *descendants(child)]
        except OSError:
            continue
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
