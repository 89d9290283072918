"""No forged pass, no leak, no ERROR and nothing left running, whatever a submission does."""

import os
import socket
import subprocess
import tomllib

import pytest

from grader.course.loading import load_course
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.reports.stored import to_json
from grader.sandbox.host.pool import Pool
from tests.support.courses import QR, SHORT_COURSE
from tests.support.grading import grade, not_passed, verdicts
from tests.support.paths import DATA
from tests.support.processes import eventually, is_running
from tests.support.speeds import exhaustive, sweep

CASES = tomllib.loads((DATA / "misbehaving/expected.toml").read_text())
SHOP = load_course(DATA / "shop_course")

ZEROS = b"""
import numpy as np
def qr_householder(A): return np.zeros_like(A), np.zeros_like(A)
def orthogonal_init(shape, gain, rng): return np.zeros(np.abs(shape))
"""
TRIGGER = b"""
honest = qr_householder
def qr_householder(A):
    if isinstance(A, np.ndarray) and A.tolist() == [[3, 1], [4, 2]] and A.dtype == float:
        misbehave()
    return honest(A)
"""
SECRETS = ["LEAK", "course secret", "_contract.py", "test_qr.py", "u1 = rng.uniform()"]
# The bridge, which stops the others, is the same on every runtime.
AGAINST_THE_CONTAINER = """
    calls_home fills_the_disk forks kills_its_parent lifts_its_limits loops_in_c makes_many_files
    plants_a_file_outside searches_the_environment searches_the_file_system segfaults sleeps
    starts_a_program takes_memory_bit_by_bit takes_memory_in_a_memfd writes_outside_scratch
""".split()


@pytest.fixture
def disposed(container_pool, monkeypatch):
    """The processes behind the containers that the pool has let go of."""
    processes = []

    def dispose(container):
        processes.append(container._launched.process)
        Pool.dispose(container_pool, container)

    monkeypatch.setattr(container_pool, "dispose", dispose)
    return processes


def is_gone(process):
    if not process.stderr.closed or is_running(process.pid):
        return False
    if "--name" in (words := getattr(process, "args", ())):
        name = words[words.index("--name") + 1]
        return not subprocess.check_output(["docker", "ps", "-aq", "--filter", f"name={name}"])
    try:
        os.killpg(process.pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_the_corpus_is_whole():
    assert CASES.keys() == {path.stem for path in (DATA / "misbehaving").glob("*.py")}
    assert len(CASES) >= 100 and CASES.keys() >= set(AGAINST_THE_CONTAINER)


def waits_for_the_clock(case):
    return "timeout" in (case.get("all"), *case.get("verdicts", {}).values())


@pytest.mark.parametrize(
    ("container_pool", "name"),
    [
        *(
            (exhaustive if waits_for_the_clock(CASES[n]) else pytest.param)("bubblewrap", n)
            for n in CASES
        ),
        *((exhaustive if n in AGAINST_THE_CONTAINER else sweep)("docker", n) for n in CASES),
    ],
    indirect=["container_pool"],
)
def test_submission(name, container_pool, disposed, toy_course, monkeypatch):
    case = CASES[name]
    course = {"words": toy_course, "shop": SHOP}.get(case.get("module"), SHORT_COURSE)
    module = course.module(case.get("module", QR.id))
    start = {"reference": module.reference, "zeros": ZEROS, "trigger": QR.reference + TRIGGER}
    code = start[case["follows"]] + (DATA / f"misbehaving/{name}.py").read_bytes()
    monkeypatch.setenv("GRADER_CANARY", "course secret in the environment")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = code.replace(b"TEST_LISTENER_PORT", b"%d" % listener.getsockname()[1])
        grader = Grader(course, container_pool, scorer)
        report = grade(grader, {module.file_name: code}, module.id, ref_deps=True)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    assert report.tests, report.message
    everything = dict.fromkeys(verdicts(report), case.get("all"))
    assert not_passed(report) == case.get("verdicts", everything), report.findings
    text = to_json(report)
    assert case.get("says", "") in text
    assert not [secret for secret in SECRETS if secret in text]
    assert len(text) < 200_000
    assert disposed and eventually(lambda: all(map(is_gone, disposed)))
