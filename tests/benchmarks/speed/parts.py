"""What is measured. Each part starts its own services, and prints its rows."""

import itertools
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.course.loading import load_course
from grader.environments.sides import sides_of
from grader.sandbox.protocol.messages import SITE
from tests.benchmarks.speed import installs
from tests.benchmarks.speed.peer import otter_grading
from tests.benchmarks.speed.timing import Contender, compare, compare_rates, timed, two_at_a_time
from tests.benchmarks.speed.versions import TODAY, Version
from tests.support.commands import run_command
from tests.support.courses import CHAPTER_TESTS, COURSE, QR
from tests.support.paths import DATA, ROOT, SAMPLES

WEATHER = DATA / "speed/weather"
CALLBACKS = DATA / "speed/callbacks"
BODY = """
import time
from test_pendulum import test_small_swings
start = time.perf_counter()
test_small_swings()
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Plan:
    scale: float
    versions: list[Version]
    otter: Path | None

    @classmethod
    def installed(cls, scale, without):
        released = [] if "released" in without else [Version("released", installs.released())]
        return cls(scale, [TODAY, *released], None if "otter" in without else installs.otter())

    def count(self, usual, least=1):
        return max(least, round(usual * self.scale))

    @contextmanager
    def services(self, **settings):
        with ExitStack() as stack:
            yield [stack.enter_context(each.service(**settings)) for each in self.versions]

    @contextmanager
    def peer(self, seconds, every, course=COURSE, module=QR, **what):
        """Otter in a list, unless it is left out. `seconds` times its function that grades."""
        if not self.otter:
            yield []
            return
        with otter_grading(self.otter, course, module, **what) as grade:
            yield [Contender("otter run", partial(seconds, grade), every)]


def plain_pytest(*tests, cwd=ROOT, **settings):
    """With none of this project's development plugins, which would double its time."""
    command = ("python", "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests)
    done = run_command(*command, cwd=cwd, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1, **settings)
    assert done.returncode == 0, done.stdout


chapter = partial(plain_pytest, *(f"reference/M03.3/test_qr.py::{n}" for n in CHAPTER_TESTS))
B = Contender("B", partial(timed, chapter))


def one_by_one(servers, **what):
    return [Contender(s.version.name, partial(s.seconds, s.sender(**what))) for s in servers]


def in_bursts(servers, count, **what):
    return [
        Contender(s.version.name, partial(s.seconds_each, s.senders(**what), count))
        for s in servers
    ]


def pairs(count):
    return partial(two_at_a_time, count=count)


def passes(plan):
    with plan.services() as servers, plan.peer(timed, every=8) as peer:
        compare("a pass", B, one_by_one(servers) + peer, plan.count(40))


def ref_deps(plan):
    with plan.services() as servers:
        ours = one_by_one(servers, ref_deps=True)
        compare("a pass, with the reference for M07.0", B, ours, plan.count(20))


def failure(plan):
    wrong = (SAMPLES / "wrong/qr.py").read_bytes()
    with plan.services() as servers, plan.peer(timed, 7, code=wrong, passes=False) as peer:
        ours = one_by_one(servers, files={"qr.py": wrong}, status="FAIL")
        compare("a failure with its findings", B, ours + peer, plan.count(20))


def sustained(plan):
    plain = Contender("plain pytest, two at a time", partial(pairs(plan.count(20, 2)), chapter))
    with plan.services() as servers, plan.peer(pairs(plan.count(4, 2)), every=2) as peer:
        ours = in_bursts(servers, plan.count(48, 2))
        compare_rates("sustained grades", plain, ours + peer, plan.count(4))


def science(plan):
    """The released grader refuses packages. All the others use the very files that ours does."""
    packages = [f"--package={name}" for name in ("scipy", "pandas", "matplotlib")]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "course")
        new = ("new", "weather", "weather.py", "test_weather.py", "--quick", "--course", folder)
        TODAY.run("grader", *new, *packages, cwd=WEATHER)
        module = (course := load_course(folder)).module("weather")
        same = {"PYTHONPATH": sides_of(course, module).solution.packages / SITE}
        same |= {"MPLBACKEND": "agg"}
        run = partial(plain_pytest, "--noconftest", cwd=WEATHER, **same)
        plain = Contender("plain pytest, two at a time", partial(pairs(plan.count(6, 2)), run))
        server = stack.enter_context(TODAY.service(GRADER_COURSE=folder))
        files = {"weather.py": module.reference}
        ours = in_bursts([server], plan.count(24, 2), files=files, module=module.id)
        peer = stack.enter_context(plan.peer(pairs(2), 2, course, module, **same))
        title = "sustained grades with SciPy, pandas and matplotlib"
        compare_rates(title, plain, ours + peer, plan.count(3))


def callbacks(plan):
    """The whole grade counts, from the upload to the report."""
    module = (course := load_course(CALLBACKS)).module("pendulum")
    folder = CALLBACKS / "reference/pendulum"
    run = partial(TODAY.run, "python", "-c", BODY, cwd=folder, PYTHONPATH=folder / "python")
    body = Contender("the test's body in one process", lambda: float(run()))
    with (
        plan.services(GRADER_COURSE=CALLBACKS) as servers,
        plan.peer(timed, 2, course, module) as peer,
    ):
        ours = one_by_one(servers, files={"pendulum.py": module.reference}, module=module.id)
        compare("40,000 callbacks", body, ours + peer, plan.count(5), unit="x")


def with_ten_tests():
    suite = (SAMPLES / "test_qr.py").read_text()
    more = (f"\ndef test_more_{n}(): qr_householder(np.eye(3))" for n in range(10))
    suite += "".join(itertools.islice(more, 10 - suite.count("def test_"))) + "\n"
    return {"qr.py": QR.reference, "test_qr.py": suite.encode()}


def tests(plan):
    files = with_ten_tests()
    with plan.services() as servers:
        for server in servers:
            assert server.sender(files)()["report"]["mutation"]["killed"] == 8
        ours = one_by_one(servers, files=files)
        compare("a pass, and 10 tests against 8 mutants", B, ours, plan.count(8))


def cold(plan):
    ours = [Contender(each.name, each.cold_check) for each in plan.versions]
    compare("cold ol check", B, ours, plan.count(20))


def watch(plan):
    with ExitStack() as stack:
        ours = [Contender(v.name, stack.enter_context(v.watching())) for v in plan.versions]
        compare("a later check under --watch, from the save", B, ours, plan.count(20))


def docker(plan):
    """Each version needs its image, which `grader image` builds."""
    with plan.services(runtime="docker") as servers:
        # The containers are not the service's processes, so it seems at rest while one starts.
        ours = [Contender(s.version.name, partial(s.seconds, s.sender(), 1.5)) for s in servers]
        compare("a pass on Docker", B, ours, plan.count(10))


def burst(plan):
    few, many = plan.count(100), plan.count(1000)
    with TODAY.service() as server:
        senders = server.senders()
        small, large = (server.seconds_each(senders, count) for count in (few, many))
    print(f"burst of {many:,}: {large:.3f} s each, {large / small:.2f}x that in a burst of {few}")


def memory(plan):
    """One service at a time, since two would share the pages of their libraries."""
    step = plan.count(1000)
    print(f"idle memory (PSS) after {step:,} to {5 * step:,} grades")
    for version in plan.versions:
        with version.service() as server:
            senders, sizes = server.senders(), []
            for _ in range(5):
                server.seconds_each(senders, step)
                sizes.append(server.megabytes())
        listed = ", ".join(f"{size:.0f}" for size in sizes)
        print(f"  {version.name:9} {sizes[-1] / sizes[0] - 1:+.1%} ({listed} MB)")


PARTS = {"pass": passes} | {
    part.__name__: part
    for part in (
        *(ref_deps, failure, sustained, science, callbacks, tests),
        *(cold, watch, docker, burst, memory),
    )
}
