"""The service beside B: one plain pytest run of the chapter's ten tests on the reference.

Usage: speed [PART ...], of latency, docker, throughput, cold, tests and burst.
Every file that is sent is distinct. B is taken again beside each part.
"""

import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.commands import run_command
from tests.support.courses import CHAPTER_TESTS, QR, RV
from tests.support.paths import ROOT, SAMPLES
from tests.support.processes import descendants
from tests.support.server import Server, submit

ROUNDS = 40
NUMBERS = itertools.count()


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def plain_pytest(*_):
    """With none of this project's development plugins, which would double its time."""
    tests = [f"reference/M03.3/test_qr.py::{name}" for name in CHAPTER_TESTS]
    command = ("python", "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests)
    assert run_command(*command, cwd=ROOT, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1).returncode == 0


def beside_b(name, work, rounds=ROUNDS, rest=0.0):
    """Turn and turn about, with a rest in which a service starts its next container."""
    ours, theirs = [], []
    for _ in range(rounds + 1):
        ours.append(timed(work))
        time.sleep(rest)
        theirs.append(timed(plain_pytest))
    b, ours = statistics.median(theirs[1:]), sorted(ours[1:])
    median, slow = statistics.median(ours), ours[(len(ours) * 95 - 1) // 100]
    print(f"{name}: median {median / b:.2f} B, 95th percentile {slow / b:.2f} B (B = {b:.2f} s)")


@contextlib.contextmanager
def service(runtime="bubblewrap"):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), log=Path(folder, "log"), GRADER_RUNTIME=runtime)
        try:
            yield server
        finally:
            server.stop()


def sender(server, code=QR.reference, status="PASS", stored=True, **more):
    """Sends one more file from a student who has passed M07.0, or else asks for its reference."""
    client = server.new_client()
    if stored:
        assert submit(client, {"rv.py": RV.reference}, RV.id).json()["status"] == "PASS"

    def send(wait=100):
        files = {"qr.py": code + f"# {next(NUMBERS)}\n".encode(), **more}
        document = submit(client, files, wait=wait, ref_deps=str(not stored)).json()
        assert document["status"] == status or not wait, document
        return document

    return send


def latency():
    with service() as server:
        beside_b("a pass", sender(server), rest=0.4)
        beside_b("a pass, with the reference for M07.0", sender(server, stored=False), rest=0.4)
        wrong = (SAMPLES / "wrong/qr.py").read_bytes()
        beside_b("a failure and its diagnosis", sender(server, wrong, "FAIL"), rest=0.4)


def docker():
    with service("docker") as server:
        beside_b("a pass on Docker", sender(server), rounds=20, rest=2)


def tests():
    with service() as server:
        suite = (SAMPLES / "test_qr.py").read_text()
        more = (f"\ndef test_more_{n}(): qr_householder(np.eye(3))" for n in range(10))
        suite += "".join(itertools.islice(more, 10 - suite.count("def test_")))
        send = sender(server, **{"test_qr.py": suite})
        assert send()["report"]["mutation"]["killed"] == 8
        beside_b("a pass, and 10 tests against the mutants", send, rounds=10, rest=1)


def cold():
    def check():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "qr.py").write_bytes(QR.reference + f"# {next(NUMBERS)}".encode())
            assert run_command("ol", "check", QR.id, "--ref-deps", cwd=folder).returncode == 0

    beside_b("cold ol check", check)


def seconds_each(server, senders, count):
    """For a burst that is sent all at once, until the last is graded."""
    start = time.perf_counter()
    with ThreadPoolExecutor(len(senders)) as threads:
        shares = threads.map(lambda send: [send(0) for _ in range(count // len(senders))], senders)
        assert sum("id" in document for share in shares for document in share) == count
    while server.query("SELECT 1 FROM submissions WHERE state IN ('QUEUED', 'RUNNING') LIMIT 1"):
        time.sleep(0.1)
    seconds = (time.perf_counter() - start) / count
    assert server.query("SELECT DISTINCT status FROM submissions") == [("PASS",)]
    return seconds


def throughput():
    with service() as server, ThreadPoolExecutor(2) as threads:
        senders, ours, theirs = [sender(server) for _ in range(10)], [], []
        for _ in range(7):
            ours.append(seconds_each(server, senders, 60))
            time.sleep(1)
            theirs.append(timed(lambda: list(threads.map(plain_pytest, range(30)))) / 30)
    ratios = sorted(b / a for a, b in zip(ours, theirs, strict=True))
    print(
        f"throughput: {1 / statistics.median(ours):.1f} a second, {statistics.median(ratios):.2f}x "
        f"plain pytest two at a time (rounds from {ratios[0]:.2f}x to {ratios[-1]:.2f}x)"
    )


def megabytes(server):
    """Proportional set size, of the server and all its containers, once they are at rest."""
    time.sleep(2)
    pids = [server.process.pid, *descendants(server.process.pid)]
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.partition("\nPss:")[2].split()[0]) for text in rollups if text) / 1000


def burst():
    with service() as server:
        senders = [sender(server) for _ in range(20)]
        small = seconds_each(server, senders, 100)
        memory = {100: megabytes(server)}
        large = seconds_each(server, senders, 1000)
        print(f"burst of 1,000: {large:.3f} s each, {large / small:.2f}x that in a burst of 100")
        memory[1100] = megabytes(server)
        seconds_each(server, senders, 1000)
        memory[2100] = megabytes(server)
    print("idle memory:", ", ".join(f"{mb:.0f} MB after {n} grades" for n, mb in memory.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (latency, docker, throughput, cold, tests, burst)}
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for name in sys.argv[1:] or parts:
        parts[name]()
