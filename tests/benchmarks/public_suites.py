"""Other people's test suites as modules. They are fetched when this runs, and never kept here."""

import subprocess
import sys
import tarfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import tomli_w

from grader.course.loading import course_from
from grader.course.manifests import TestSettings
from grader.mutation.comparison import Comparison

# From Debian's libpython3.11-testsuite.
CPYTHON = """
    textwrap fractions heapq bisect statistics shlex ipaddress colorsys fnmatch graphlib string
    reprlib base64 difflib
""".split()
# Each release with its modules, and where their tests are.
PYPI = {
    "toolz==1.0.0": [
        (f"toolz.{name}", f"toolz/tests/test_{name}.py")
        for name in ("itertoolz", "dicttoolz", "functoolz")
    ],
    "more-itertools==10.5.0": [("more_itertools.more", "tests/test_more.py")],
    "inflection==0.5.1": [("inflection", "test_inflection.py")],
    "addict==2.4.0": [("addict.addict", "test_addict.py")],
    "parse==1.20.2": [("parse", "tests/test_parse.py")],
    "boltons==24.1.0": [
        (f"boltons.{name}", f"tests/test_{name}.py")
        for name in ("dictutils", "setutils", "cacheutils")
    ],
}


@dataclass
class PublicSuite:
    module: str
    code: bytes
    tests: bytes
    siblings: dict[str, bytes] = field(default_factory=dict)
    """The rest of its package, which both sides get."""

    @property
    def file(self):
        return self.module.replace(".", "/") + ".py"

    @property
    def test_file(self):
        return f"test_{Path(self.file).name}"

    def course(self, pool):
        files = {
            "reference/m/module.toml": tomli_w.dumps({"title": "m", "file": self.file}).encode(),
            f"reference/m/python/{self.file}": self.code,
            f"reference/m/{self.test_file}": self.tests,
        }
        draft = replace(course_from(files, is_draft=True), public_files=self.siblings)
        run = Comparison(draft, draft.modules["m"], pool).plain({self.file: self.code}, None)
        assert run.collected, run.stopped
        written = [test.name for test in draft.modules["m"].tests]
        collected = {"more": run.collected, "fewer": sorted({*written} - {*run.collected})}
        files["reference/m/collected.toml"] = tomli_w.dumps(collected).encode()
        return without_slow_tests(replace(course_from(files), public_files=self.siblings), pool)


def without_slow_tests(course, pool):
    """`grader new` refuses a test that the reference has no time for. Left out, it fails."""
    module = course.modules["m"]
    failures = Comparison(course, module, pool).baseline.failures
    slow = {test for test, outcome in failures.items() if outcome.verdict == "timeout"}
    manifest = msgspec.structs.replace(module.manifest, tests=dict.fromkeys(slow, TestSettings()))
    tests = tuple(test for test in module.tests if test.name not in slow)
    return replace(course, modules={"m": replace(module, manifest=manifest, tests=tests)})


def fetch(folder):
    library = Path(tarfile.__file__).parent
    for name in CPYTHON:
        code, tests = library / f"{name}.py", library / f"test/test_{name}.py"
        yield PublicSuite(name, code.read_bytes(), tests.read_bytes())
    for release, modules in PYPI.items():
        root = unpacked(release, folder)
        for module, tests in modules:
            package = module.partition(".")[0]
            path = root / module.replace(".", "/")
            path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            beside = (root / package).glob("*.py") if "." in module else ()
            siblings = {f"{package}/{p.name}": p.read_bytes() for p in beside if p != path}
            if siblings and not module.startswith(("addict", "more_itertools")):
                siblings[f"{package}/__init__.py"] = b""
            yield PublicSuite(module, path.read_bytes(), (root / tests).read_bytes(), siblings)


def unpacked(release, folder):
    name = release.partition("=")[0]
    place = Path(folder, name)
    if not place.exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary", name, "--dest", place]
        subprocess.run([sys.executable, "-m", "pip", *download, release], check=True)
        with tarfile.open(next(place.glob("*.tar.gz"))) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(place)
    return next(path for path in place.iterdir() if path.is_dir())
