"""Forks of one template are as far apart as containers that are started one by one."""

import os
import signal
from contextlib import closing
from errno import EPERM
from pathlib import Path

import pytest

from grader.errors import RuntimeUnavailableError, UsageError
from grader.sandbox.host import templates
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import SITE, Confinement, Suite, Task
from grader.sandbox.runtimes import bubblewrap
from grader.sandbox.runtimes.environment import Environment
from tests.support.files import write_tree
from tests.support.paths import DATA
from tests.support.processes import descendants, eventually, is_running, parent_of
from tests.support.speeds import unavailable

LEAVES, LOOKS = ((DATA / f"neighbours/{name}.py").read_text() for name in ("leaves", "looks"))
THREAD = "threading.Thread(target=time.sleep, args=[60]).start()"
MARK = b"left-by-the-first-student"


@pytest.fixture
def forking(pool_of):
    if why_not := (pool := pool_of("bubblewrap")).runtime.why_no_templates:
        unavailable("a template", why_not)
    return pool


def printed_by(lease, code):
    """The runner stays, with all that it has done."""
    lease.container().quit = lambda: None
    suite = Suite({"test_it.py": code.encode()}, ("test_it.py",))
    run = run_suite(
        Side(lease, Task(0, False, suite=suite, concurrency="threads")), None, Limits(5, 30)
    )
    (test,) = run.collected
    assert run.passed(test), run.outcome(test)
    return run.outcome(test).printed


def printed_in_a_new_one(pool, code, *environment):
    with pool.student(True, *environment) as lease:
        return printed_by(lease, code)


def warden_of(lease):
    return lease.container()._launched.process.pid


def test_a_submission_sees_nothing_of_one_beside_it_or_before_it(forking):
    untouched = printed_in_a_new_one(forking, LOOKS)
    with forking.student(True) as first:
        assert MARK.decode() in printed_by(first, LEAVES)
        assert printed_in_a_new_one(forking, LOOKS) == untouched
        first.container().send(Task(0, False), MARK)  # This stays unread in its pipe.
    assert printed_in_a_new_one(forking, LOOKS) == untouched


def test_looking_finds_what_was_left_in_the_same_container(forking):
    both = LEAVES.replace("test_leaves", "leave") + "leave()\n" + LOOKS
    apart = printed_in_a_new_one(forking, LOOKS).splitlines()
    seen = printed_in_a_new_one(forking, both).splitlines()
    assert [line.split()[0] for line in apart if line in seen] == [
        "/", "/dev", "/dev/shm", "/dev/pts", "/site", apart[-1].split()[0]
    ]  # fmt: skip


def holds(pid, mark):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            addresses, rights, *_ = line.split()
            start, end = (int(each, 16) for each in addresses.split("-"))
            if rights.startswith("rw") and mark in os.pread(memory.fileno(), end - start, start):
                return True
    return False


def test_no_byte_of_a_submission_is_in_the_memory_of_the_template_or_the_next_fork(forking):
    if os.geteuid():
        pytest.skip("only root can read a container's memory")
    with forking.student(True) as first:
        printed_by(first, LEAVES)
        template = parent_of(warden := warden_of(first))
        eventually(lambda: all(holds(pid, MARK) for pid in (warden, *descendants(warden))))
    with forking.student(True) as second:
        printed_by(second, LOOKS)
        warden = warden_of(second)
        assert parent_of(warden) == template
        assert not any(holds(pid, MARK) for pid in (template, warden, *descendants(warden)))


def test_a_fork_has_namespaces_and_pipes_of_its_own_and_no_capability(forking):
    def own(pid):
        spaces = (f"/proc/{pid}/ns/{name}" for name in ("mnt", "pid", "ipc", "net", "user", "uts"))
        links = map(os.readlink, (*spaces, *Path(f"/proc/{pid}/fd").iterdir()))
        return {os.getsid(pid), *(link for link in links if link != "/dev/null")}

    if os.geteuid():
        pytest.skip("only root can list a container's descriptors")
    with forking.student(True) as first, forking.student(True) as second:
        for lease in (first, second):
            printed_by(lease, LOOKS)
        one, other = warden_of(first), warden_of(second)
        assert not own(one) & (own(other) | own(parent_of(one)))
        status = Path(f"/proc/{one}/status").read_text().splitlines()
        assert [int(line.split()[1], 16) for line in status if line[:3] == "Cap"] == [0] * 5


def test_the_course_and_the_students_have_different_templates(forking):
    with forking.course() as course, forking.student(True) as student:
        assert parent_of(warden_of(course)) != parent_of(warden_of(student))


def test_two_courses_share_no_container_and_no_template(forking):
    def template_and_container(pool, side):
        with getattr(pool, side)() as lease:
            return parent_of(warden_of(lease)), lease.container()

    for side in ("course", "student"):
        first, second, again = (template_and_container(forking.apart(n), side) for n in (2, 3, 2))
        assert first[0] == again[0] != second[0]
        assert first[1] is not second[1] and (first[1] is again[1]) == (side == "course")


def with_package(folder, code):
    return Environment(write_tree(folder, {f"{SITE}/kept.py": code}), preloaded=("kept",))


@pytest.mark.parametrize(
    ("kept", "complaint"),
    [
        ("mmap.mmap(-1, 9)", "shared memory"),
        ("open(__file__, 'rb', 0)", "a file open"),
        (f"io.BytesIO(); os.register_at_fork(after_in_child=lambda: {THREAD})", "unshare fails"),
    ],
)
def test_a_package_that_forks_would_share_gets_no_template(
    forking, tmp_path, caplog, kept, complaint
):
    environment = with_package(tmp_path, f"import io, mmap, os, threading, time\nit = {kept}")
    caplog.set_level("INFO")
    code = """
from kept import it
def test_it():
    print(it.read(1))
    if hasattr(it, "resize"):
        it[0] = 1
"""
    first, second = (printed_in_a_new_one(forking, code, environment) for _ in range(2))
    assert first == second and complaint in caplog.text


def test_a_package_cannot_use_the_templates_power_to_write_to_the_host(forking, tmp_path):
    tries = """
import ctypes
libc = ctypes.CDLL(None, use_errno=True)
unshared = libc.unshare(0x20000)
libc.mount(None, b"/packages", None, ctypes.c_ulong(4096 | 32 | 2 | 4), None)
error = ctypes.get_errno()
"""
    code = "import kept\ndef test_it(): print(kept.unshared, kept.error)"
    assert printed_in_a_new_one(forking, code, with_package(tmp_path, tries)) == f"0 {EPERM}\n"


def test_a_template_that_died_while_idle_is_replaced(forking, caplog):
    with forking.student(True) as lease:
        template = parent_of(warden_of(lease))
    os.kill(template, signal.SIGKILL)
    eventually(lambda: not is_running(template))
    assert printed_in_a_new_one(forking, "def test_it(): print(1)") == "1\n"
    assert "a template has ended" in caplog.text


def test_a_setting_that_is_neither_on_nor_off_is_refused(monkeypatch):
    monkeypatch.setenv("GRADER_TEMPLATES", "of")
    with pytest.raises(UsageError, match="GRADER_TEMPLATES is 'of'"):
        Pool.open("auto")


def test_one_that_dies_as_it_starts_is_tried_again(forking, monkeypatch):
    runtime, launched = bubblewrap.Bubblewrap(), []

    def launch_and_kill_the_first(*given, launch=runtime.launch_template):
        launched.append(launch(*given))
        if len(launched) == 1:
            eventually(lambda: descendants(launched[0].process.pid))
            launched[0].destroy()
        return launched[-1]

    monkeypatch.setattr(runtime, "launch_template", launch_and_kill_the_first)
    with closing(Pool(runtime)) as pool, pool.student() as lease:
        assert parent_of(warden_of(lease)) in descendants(launched[1].process.pid)


def test_a_runner_that_cannot_start_is_reported_and_not_blamed_on_the_template(forking):
    runtime = bubblewrap.Bubblewrap()
    runtime.confinement = Confinement(open_files=2**40)
    with pytest.raises(RuntimeUnavailableError, match="a runner did not start"):
        Pool.tested(runtime)
    assert not runtime.why_no_templates


def test_a_template_that_makes_room_outlives_its_forks_and_no_more(forking, monkeypatch):
    monkeypatch.setattr(templates, "KINDS_KEPT", 1)
    with closing(Pool(forking.runtime)) as pool:
        with pool.student(True) as lease:
            template = parent_of(warden_of(lease))
            with pool.student() as other:
                last = parent_of(warden_of(other))
            assert printed_by(lease, "def test_it(): print(1)") == "1\n"
        eventually(lambda: not is_running(template))
        assert is_running(last)
    assert not is_running(last)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("_FOR_A_TEMPLATE", "unshare fails"),
        ("_ISOLATION", "could change its read-only mounts"),
        ("", "GRADER_TEMPLATES"),
    ],
)
def test_without_a_sound_template_containers_are_single_use(forking, monkeypatch, words, reason):
    if words:
        given = " ".join(getattr(bubblewrap, words))
        weaker = given.replace("--cap-add CAP_SYS_ADMIN", "").replace(
            "--dev /dev", "--tmpfs /dev --dev-bind /dev/null /dev/null"
        )
        monkeypatch.setattr(bubblewrap, words, weaker.split())
    monkeypatch.setenv("GRADER_TEMPLATES", "1" if words else "0")
    with closing(Pool.open("bubblewrap")) as pool, pool.student() as lease:
        assert reason in pool.runtime.why_no_templates
        lease.container().start(Task(0, False))
        assert parent_of(warden_of(lease)) == os.getpid()
