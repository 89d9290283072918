"""The bundled course, and copies of a course to change."""

import shutil
from dataclasses import replace

from msgspec import structs

from grader.course.loading import course_from, load_course
from tests.support.files import as_bytes
from tests.support.paths import DATA, ROOT, SAMPLES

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
_SHORT_QR = replace(
    QR,
    tests=tuple(t for t in QR.tests[:10] if "statistical" not in t.settings.kinds),
    mutants=tuple(
        replace(m, manifest=structs.replace(m.manifest, witnesses=())) for m in QR.mutants
    ),
)
SHORT_COURSE = replace(COURSE, modules=COURSE.modules | {QR.id: _SHORT_QR})


def mutant(mutant_id):
    return next(mutant for mutant in QR.mutants if mutant.id == mutant_id)


def copy_course(folder, source=ROOT, edits=()):
    """A copy of a course, with each (path, old, new) applied."""
    for part in ("reference", "mutants"):
        shutil.copytree(source / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for path, old, new in edits:
        text = (folder / path).read_text()
        assert old in text
        (folder / path).write_text(text.replace(old, new, 1))
    return folder


def one_module(solution, tests, name="solution", manifest="", **beside):
    """A course of one module, `m`. `beside` are further files of its catalog, without `.py`."""
    files = {
        "module.toml": f'title = "M"\nfile = "{name}.py"\n{manifest}',
        f"python/{name}.py": solution,
        f"test_{name}.py": tests,
        **{f"{file}.py": code for file, code in beside.items()},
    }
    return course_from({f"reference/m/{path}": as_bytes(code) for path, code in files.items()})
