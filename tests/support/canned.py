"""Reports of the toy course that were really graded once, for tests that need no container.

Record them again with: python -m tests.support.canned
"""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.reports.stored import from_json, to_json
from grader.sandbox.host.pool import Pool
from tests.support.files import files_of
from tests.support.grading import grade
from tests.support.paths import DATA
from tests.support.toy import BASE, COURSE, TESTS, WORDS, WRONG

MARKUP = "<script>alert(1)</script>"
RAISES_MARKUP = (
    f"# {MARKUP}\ndef split(text):\n    print({MARKUP!r})\n    raise ValueError({MARKUP!r})"
)
SHORT_BASE = b"def split(text): return text.split()"
CLASSMATES_WORDS = b"# a classmate's work\n" + WORDS.reference

# Each is (module, files, ref_deps).
SUBMISSIONS = {
    "base": ("base", {"base.py": BASE}, False),
    "base_short": ("base", {"base.py": SHORT_BASE}, False),
    "base_wrong": ("base", {"base.py": WRONG}, False),
    "base_markup": ("base", {"<img src=x>%22; é.py": RAISES_MARKUP}, False),
    "words": (
        "words",
        {"words.py": WORDS.reference, "base.py": BASE, "test_words.py": TESTS},
        True,
    ),
    "words_untested": ("words", {"words.py": WORDS.reference}, True),
    "words_classmate": ("words", {"words.py": CLASSMATES_WORDS}, True),
    "words_blocked": ("words", {"words.py": WORDS.reference}, False),
    "words_base_wrong": ("words", {"words.py": WORDS.reference, "base.py": WRONG}, False),
    "words_base_invalid": ("words", {"words.py": WORDS.reference, "base.py": "\ndef ("}, False),
    "words_m1": ("words", {"words.py": WORDS.mutants[0].source}, True),
    "words_m2": ("words", {"words.py": WORDS.mutants[1].source, "test_words.py": TESTS}, True),
}


def canned(name):
    return from_json(_path(name).read_text())


def really_graded(name, pool):
    """Without what differs from run to run."""
    module, files, ref_deps = SUBMISSIONS[name]
    report = grade(Grader(COURSE, pool, scorer), files, module, ref_deps=ref_deps)
    return replace(report, runtime="", tests=[replace(test, seconds=0.0) for test in report.tests])


class CannedGrader(Grader):
    """Gives the canned reports. Whatever else it is sent must be refused before it would run."""

    def __init__(self, course):
        super().__init__(course, SimpleNamespace(runtime=SimpleNamespace(name="")), scorer)

    def grade(self, request):
        assert not any(map(request.stored, request.module.manifest.needs))
        asked = (request.module.id, request.uploads, request.ref_deps)
        for name, (module, files, ref_deps) in SUBMISSIONS.items():
            if asked == (module, files_of(files), ref_deps):
                return replace(canned(name), seed=request.seed)
        report = super().grade(request)
        assert report.status != "ERROR", f"there is no canned report for {asked}"
        return report


def _path(name):
    return DATA / "reports" / f"{name}.json"


if __name__ == "__main__":
    with closing(Pool.open("auto")) as pool:
        for name in SUBMISSIONS:
            _path(name).write_text(to_json(really_graded(name, pool)) + "\n")
