"""Runs the probes in a container, and says which guards hold."""

import copy
import json
import socket
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import msgspec

from grader.sandbox.host.outcomes import Outcome, Verdict
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import Suite, Task
from grader.text import MAX_TEXT_CHARS

# The container's own guards are tried with the seccomp filter off, which would hide a missing one.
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
    """For each guard, what is wrong with it, or an empty text if it holds."""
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
        pool.student(with_pytest=True) as lease,
    ):
        host = {"port": listener.getsockname()[1], "canary": canary.name, "package": str(probes)}
        files = {"test_probes.py": probes.read_bytes(), "host.json": json.dumps(host).encode()}
        suite = Suite(files, ("test_probes.py",), tuple(tests.values()))
        run = run_suite(Side(lease, Task(0, trusted=False, suite=suite)), None, Limits(1, 30))
    return {guard: _problem(guard, run.outcome(test)) for guard, test in tests.items()}


def _problem(guard: str, outcome: Outcome) -> str:
    if len(outcome.printed) > MAX_TEXT_CHARS:
        return "all that it printed was kept"
    if outcome.verdict == _STOPPED_AS.get(guard, Verdict.PASSED):
        return ""
    return outcome.message or "it was not stopped"
