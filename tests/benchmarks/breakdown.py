"""What a grade's time is made of: a warm engine in this process, with a timer around each step."""

import statistics
import time
from collections import Counter
from contextlib import closing, contextmanager
from functools import partial
from unittest import mock

from grader.course.loading import load_course
from grader.grading import engine
from grader.grading.catalog import names_of_tests
from grader.grading.dependencies import StoredPass
from grader.mutation import student_tests
from grader.sandbox.host.clock import Clock
from grader.sandbox.host.pool import Pool
from tests.benchmarks.speed.parts import CALLBACKS, B, with_ten_tests
from tests.benchmarks.speed.timing import timed
from tests.benchmarks.speed.versions import REST_SECONDS, TODAY, distinct
from tests.support.courses import COURSE, QR, RV
from tests.support.files import files_of
from tests.support.grading import grade
from tests.support.paths import SAMPLES

ROUNDS = 20
EARLIER = StoredPass("earlier", files_of({"rv.py": RV.reference}))
AROUND_THE_TESTS = "readying both runners, and collecting"


@contextmanager
def timed_steps(tests):
    """Gives the seconds of each step, and the messages that each side sent over the bridge."""
    seconds, messages, overheads = Counter(), Counter(), {}

    def timing(owner, name, step):
        def wrapper(*arguments, **options):
            start = time.perf_counter()
            result = original(*arguments, **options)
            seconds[step] += time.perf_counter() - start
            for test, cases in result.cases.items() if step == AROUND_THE_TESTS else ():
                taken = sum(case.seconds for case in cases.values())
                seconds["the tests" if test in tests else "the witnesses"] += taken
                seconds[step] -= taken
            return result

        original = getattr(owner, name)
        return mock.patch.object(owner, name, wrapper)

    def note_overhead(clock, side, total, original=Clock.note_overhead):
        overheads[clock, side] = total
        messages[side] += 1
        original(clock, side, total)

    with (
        timing(engine.Grader, "_run_catalog", AROUND_THE_TESTS),
        timing(student_tests._Scoring, "score", "the student's tests"),
        mock.patch.object(Clock, "note_overhead", note_overhead),
    ):
        start, cpu = time.perf_counter(), time.process_time()
        yield seconds, messages
        whole = time.perf_counter() - start
    seconds.update({"reading the files, and the report": whole - seconds.total(), "in all": whole})
    for (_, side), total in overheads.items():
        seconds[f"of that, the bridge's CPU beside the {('tests', 'code')[side]}"] += total
    seconds["of that, the host's CPU"] = time.process_time() - cpu


def graded(grader, module, files, status="PASS", ref_deps=False):
    files = {name: distinct(code) for name, code in files.items()}
    stored = {} if ref_deps else {RV.id: EARLIER}
    with timed_steps(set(names_of_tests(module))) as (seconds, messages):
        report = grade(grader, files, module.id, ref_deps=ref_deps, stored=stored.get)
    assert report.status == status, report
    time.sleep(2 * REST_SECONDS)
    return seconds, messages[0]


def print_steps(title, work, rounds=ROUNDS):
    _, *taken = ((B.seconds(), *work()) for _ in range(rounds + 1))
    plain, steps, trips = zip(*taken, strict=True)
    usual = statistics.median(plain)
    print(f"{title} (B: {usual:.3f} s; {statistics.median_low(trips):,} round trips)")
    for step in steps[0]:
        print(f"  {statistics.median(each[step] for each in steps) / usual:.2f} B  {step}")


def beside_a_service(work, send):
    """The service's share is a difference of two times, which noise would swamp in a long grade."""
    seconds, trips = work()
    seconds["more for the service"] = timed(send) - seconds["in all"]
    time.sleep(2 * REST_SECONDS)
    return seconds, trips


if __name__ == "__main__":
    with closing(Pool.open("bubblewrap", spares=2)) as pool:
        qr = partial(graded, engine.Grader(COURSE, pool, student_tests.scorer), QR)
        a_pass = partial(qr, {"qr.py": QR.reference})
        with TODAY.service() as server:
            print_steps("a pass", partial(beside_a_service, a_pass, server.sender()))
        print_steps("a pass, with the reference for M07.0", partial(a_pass, ref_deps=True))
        wrong = {"qr.py": (SAMPLES / "wrong/qr.py").read_bytes()}
        print_steps("a failure", partial(qr, wrong, "FAIL"))
        print_steps("a pass, and 10 tests against 8 mutants", partial(qr, with_ten_tests()), 10)
        module = (course := load_course(CALLBACKS)).module("pendulum")
        grader = engine.Grader(course, pool, student_tests.scorer)
        files = {"pendulum.py": module.reference}
        print_steps("40,000 callbacks", partial(graded, grader, module, files), 3)
