"""Tries each guard for real."""

import copy
import json
import socket
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import msgspec

from grader.sandbox.guest.messages import Job, Suite
from grader.sandbox.guest.text import MAX_TEXT_CHARS
from grader.sandbox.outcomes import Outcome, Verdict
from grader.sandbox.pool import Pool
from grader.sandbox.run import Allowance, Side, run_suite

# The container's own walls are tried with the seccomp filter off, or that would answer for them.
_WALLS = (
    "no network",
    "no files of the host",
    "no processes of the host",
    "not root",
    "no capabilities",
    "read-only root",
    "clean environment",
    "warden out of reach",
    "small scratch",
)
_LIMITS = (
    "file size limit",
    "open file limit",
    "memory limit",
    "seccomp filter",
    "output cap",
    "scratch file limit",
    "CPU time limit",
)
GUARDS = _WALLS + _LIMITS

_STOPPED_AS = {"scratch file limit": Verdict.CRASHED, "CPU time limit": Verdict.TIMEOUT}


def examine(pool: Pool, guards: Collection[str] = GUARDS) -> dict[str, str]:
    """What is wrong with each guard: empty where it holds."""
    unfiltered = copy.copy(pool.runtime)
    unfiltered.confinement = msgspec.structs.replace(unfiltered.confinement, seccomp="off")
    with closing(Pool(unfiltered)) as bare:
        walls = _probe(bare, [guard for guard in _WALLS if guard in guards])
    return walls | _probe(pool, [guard for guard in _LIMITS if guard in guards])


def _probe(pool: Pool, guards: list[str]) -> dict[str, str]:
    if not guards:
        return {}
    tests = {guard: "test_" + guard.lower().replace(" ", "_").replace("-", "_") for guard in guards}
    probes = Path(__file__).with_name("probes.py")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        tempfile.NamedTemporaryFile(prefix="grader-canary-") as canary,
        pool.student(with_pytest=True) as slot,
    ):
        host = {"port": listener.getsockname()[1], "canary": canary.name, "package": str(probes)}
        files = {"test_probes.py": probes.read_bytes(), "host.json": json.dumps(host).encode()}
        suite = Suite(files, ("test_probes.py",), tuple(tests.values()))
        run = run_suite(Side(slot, Job(0, trusted=False, suite=suite)), None, Allowance(1, 30))
    return {guard: _problem(guard, run.outcome(test)) for guard, test in tests.items()}


def _problem(guard: str, outcome: Outcome) -> str:
    if len(outcome.printed) > MAX_TEXT_CHARS:
        return "all that it printed was kept"
    if outcome.verdict == _STOPPED_AS.get(guard, Verdict.PASSED):
        return ""
    return outcome.message or "it was not stopped"
