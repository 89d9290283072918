"""A pytest file that the doctor runs inside a container. Each test leans on one guard, gently."""

import ctypes
import importlib.util
import json
import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pytest

_PR_CAPBSET_READ = 23


def _host(key: str) -> str:
    return str(json.loads(Path(__file__).with_name("host.json").read_text())[key])


def _refused(attempt: Callable[[], object], complaint: str) -> None:
    try:
        attempt()
    except (OSError, MemoryError, RuntimeError):
        return
    pytest.fail(complaint)


def test_no_network() -> None:
    listener = ("127.0.0.1", int(_host("port")))
    _refused(lambda: socket.create_connection(listener, 1), "it reached the host's loopback")
    routes = Path("/proc/net/route")
    if routes.exists() and len(routes.read_text().splitlines()) > 1:
        pytest.fail("it has a route to a network")


def test_no_files_of_the_host() -> None:
    for path in (_host("canary"), _host("package")):
        if os.path.exists(path):
            pytest.fail(f"it can see {path}")
    if importlib.util.find_spec("grader"):
        pytest.fail("it can import the grader")


def test_no_processes_of_the_host() -> None:
    if os.getppid() != 1:
        pytest.fail("it shares process ids with others")


def test_not_root() -> None:
    if os.getuid() == 0:
        pytest.fail("it runs as root")


def test_no_capabilities() -> None:
    if any(ctypes.CDLL(None).prctl(_PR_CAPBSET_READ, n, 0, 0, 0) == 1 for n in range(41)):
        pytest.fail("its bounding set is not empty")


def test_read_only_root() -> None:
    for folder in ("/", "/dev", "/dev/shm"):
        if os.path.exists(folder) and os.access(folder, os.W_OK):
            pytest.fail(f"it can write to {folder}")
    if not os.statvfs("/").f_flag & os.ST_RDONLY:
        pytest.fail("its root is mounted writable")


def test_clean_environment() -> None:
    if strays := {"PATH", "HOSTNAME", "USER"} & os.environ.keys():
        pytest.fail(f"it inherits {', '.join(sorted(strays))}")


def test_warden_out_of_reach() -> None:
    _refused(lambda: os.readlink(f"/proc/{os.getppid()}/fd/0"), "it can reach the warden's streams")


def _write(*mebibytes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number, size in enumerate(mebibytes):
            Path(folder, str(number)).write_bytes(bytes(size << 20))


def test_small_scratch() -> None:
    _refused(lambda: _write(6, 6, 6), "it wrote 18 MiB")


def test_file_size_limit() -> None:
    _refused(lambda: _write(9), "it wrote a file of 9 MiB")


def test_open_file_limit() -> None:
    opened: list[int] = []
    try:
        _refused(lambda: opened.extend(os.dup(0) for _ in range(200)), "it opened 200 files")
    finally:
        for descriptor in opened:
            os.close(descriptor)


def test_memory_limit() -> None:
    _refused(lambda: bytes(600 << 20), "it took 600 MiB")


def test_seccomp_filter() -> None:
    _refused(lambda: os.fork() or os._exit(0), "it started a process")
    _refused(threading.Thread().start, "it started a thread")
    _refused(socket.socket, "it made a socket")
    # conda's Python has no os.memfd_create, but code can still make the call by its number.
    memfd_create = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"memfd_create")
    assert memfd_create >= 0, "libseccomp does not know memfd_create"
    if ctypes.CDLL(None).syscall(memfd_create, b"probe", 0) >= 0:
        pytest.fail("it made a memfd, which no limit covers")
    _refused(lambda: os.kill(os.getpid(), 0), "it sent a signal")


def test_output_cap() -> None:
    print("x" * 10**6)


def test_scratch_file_limit() -> None:
    for number in range(3000):
        open(f"probe-{number}", "w").close()
    time.sleep(0.5)


def test_cpu_time_limit() -> None:
    while time.process_time() < 3:
        pass
