"""Each guard's probe passes as things are, and fails when that guard alone is taken away."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from grader.sandbox.doctor.guards import GUARDS, examine
from grader.sandbox.host import clock, container, guest_bundle, run
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes.libraries import library_entries
from tests.support.files import write_tree
from tests.support.paths import BIN, ROOT, SAMPLES
from tests.support.processes import command_line, descendants, eventually, is_running
from tests.support.speeds import unavailable


def swap(old, new=""):
    """Change some words of the command that starts a container."""

    def weaken(runtime, patch):
        spawn = runtime._spawn

        def weakened(command, **options):
            *words, program = command
            assert old in " ".join(words)
            return spawn([*" ".join(words).replace(old, new).split(), program], **options)

        patch.setattr(runtime, "_spawn", weakened)

    return weaken


def lift(**limit):
    def weaken(runtime, patch):
        patch.setattr(runtime, "confinement", msgspec.structs.replace(runtime.confinement, **limit))

    return weaken


def edit_guest(patch, name, old, new):
    paths = (path for each in guest_bundle.PATTERNS for path in guest_bundle.PACKAGE.glob(each))
    files = {str(path.relative_to(guest_bundle.PACKAGE)): path.read_text() for path in paths}
    assert old in files[name]
    files[name] = files[name].replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        edited = guest_bundle.guest_bundle(write_tree(Path(folder), files))
    patch.setattr(container, "guest_bundle", lambda: edited)


def show_docker_a_folder(runtime, patch):
    # Not under /tmp, which is the container's scratch folder.
    patch.setattr(tempfile, "tempdir", "/var/tmp")
    swap("--read-only", "--read-only -v /var/tmp:/var/tmp:ro")(runtime, patch)


def expose_warden(runtime, patch):
    edit_guest(patch, "sandbox/guest/warden.py", "        hide_from_children()\n", "")


def keep_all_output(runtime, patch):
    edit_guest(patch, "text.py", "MAX_TEXT_CHARS = 4000", "MAX_TEXT_CHARS = 10**7")
    patch.setattr(run, "shorten", str)
    patch.setattr(run, "clean", lambda text, limit=0: text)


def inherit_environment(runtime, patch):
    # One variable is enough. Others, such as PYTEST_ADDOPTS, could keep the guest from starting.
    spawn, stray = runtime._spawn, {"PATH": os.environ["PATH"]}
    patch.setattr(runtime, "_spawn", lambda command, env: spawn(command, env=stray | env))


def fork_without(step):
    return lambda _, patch: edit_guest(patch, "sandbox/guest/template.py", step, "")


def together(*weakenings):
    return lambda runtime, patch: [each(runtime, patch) for each in weakenings]


ON_BOTH = {
    "file size limit": lift(file_bytes=None),
    "open file limit": lift(open_files=None),
    "memory limit": lift(memory_bytes=None),
    "seccomp filter": lift(seccomp="off"),
    "output cap": keep_all_output,
    "scratch file limit": lambda runtime, patch: patch.setattr(runtime, "max_scratch_files", None),
    "CPU time limit": lambda _, patch: patch.setattr(clock.Clock, "on_tick", lambda self: None),
}
WEAKENINGS = {
    "bubblewrap": ON_BOTH
    | {
        "no network": swap("--unshare-net"),
        "no files of the host": swap(
            "--dev /dev", f"--dev /dev --ro-bind {ROOT}/grader {ROOT}/grader"
        ),
        "no processes of the host": swap("--unshare-pid --as-pid-1"),
        "not root": swap("--uid 65534", "--uid 0"),
        "no capabilities": swap("--cap-drop ALL", "--cap-add ALL"),
        "read-only root": swap("--remount-ro /dev --remount-ro / "),
        "clean environment": inherit_environment,
        "small scratch": swap("--size 16777216"),
    },
    # A fork has the template's guards, and these of its own.
    "template": {
        "no network": together(swap("--unshare-net"), fork_without(" | _NEW_NETWORK")),
        "no capabilities": fork_without("        _drop_capabilities()\n"),
        "small scratch": fork_without(",size={old.f_blocks * old.f_frsize}"),
    },
    "docker": ON_BOTH
    | {
        "no network": swap("--network none", "--network host"),
        "no files of the host": show_docker_a_folder,
        "no processes of the host": swap("--read-only", "--read-only --pid host"),
        "not root": swap("--user 65534:65534", "--user 0"),
        "no capabilities": swap("--cap-drop ALL"),
        "read-only root": swap("--read-only"),
        "clean environment": swap("env -i", "env"),
        # bubblewrap mounts no /proc, so there this guard has nothing to do.
        "warden out of reach": expose_warden,
        "small scratch": swap(",size=16777216"),
    },
}


def test_every_guard_is_taken_away_somewhere():
    assert WEAKENINGS["docker"].keys() == set(GUARDS)


@pytest.mark.parametrize(("name", "guard"), [(n, g) for n in WEAKENINGS for g in WEAKENINGS[n]])
@pytest.mark.exhaustive
def test_a_guard_is_missed_when_it_is_gone(name, guard, pool_of, monkeypatch):
    runtime = type(pool_of(name.replace("template", "bubblewrap")).runtime)()
    if name == "bubblewrap" and guard not in ON_BOTH:
        runtime.why_no_templates = "a fork would mend what is taken away"
    WEAKENINGS[name][guard](runtime, monkeypatch)
    with closing(Pool(runtime)) as pool:
        problem = examine(pool, [guard])[guard]
    assert problem.startswith(("it ", "its ", "all that")), problem


def test_a_filter_that_allows_only_a_memfd_too_is_missed(container_pool, monkeypatch):
    edit_guest(monkeypatch, "sandbox/guest/lockdown.py", "brk mmap", "memfd_create brk mmap")
    with closing(Pool(container_pool.runtime)) as pool:
        assert "it made a memfd" in examine(pool, ["seccomp filter"])["seccomp filter"]


@pytest.fixture
def as_ordinary_user():
    """Runs Python code as `nobody`, from a copy of what it needs that this user can read."""
    python = f"/usr/bin/python{sys.version_info.major}.{sys.version_info.minor}"
    if os.geteuid() != 0:
        pytest.skip("all other tests already run as an ordinary user")
    if not Path(python).exists():
        pytest.skip(f"there is no {python} for an ordinary user to run")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for entry in [*library_entries(), ROOT / "grader", ROOT / "docker"]:
            (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, Path(folder, entry.name))

        def run_code(code, groups, **environment):
            options = {"user": 65534, "group": 65534, "extra_groups": groups, "cwd": folder}
            environment |= {"PATH": os.environ["PATH"], "HOME": folder}
            environment |= {k: v for k, v in os.environ.items() if k == "OPENBLAS_CORETYPE"}
            return subprocess.check_output([python, "-c", code], env=environment, **options)

        yield run_code


@pytest.mark.exhaustive
def test_every_guard_holds_for_an_ordinary_user(container_pool, as_ordinary_user):
    runtime = container_pool.runtime
    groups, environment = [], {}
    if runtime.name == "docker":
        engine = Path("/var/run/docker.sock")
        if not engine.exists():
            unavailable("a local Docker socket", "the engine is elsewhere")
        groups, environment = [engine.stat().st_gid], {"GRADER_DOCKER_IMAGE": runtime._image}
    code = f"""
from grader.sandbox.doctor.guards import examine
from grader.sandbox.host.pool import Pool
pool = Pool.open({runtime.name!r})
print(*(f"{{guard}}: {{problem}}" for guard, problem in examine(pool).items()), sep="\\n")
pool.close()
"""
    lines = as_ordinary_user(code, groups, **environment).decode().splitlines()
    assert lines == [f"{guard}: " for guard in GUARDS]


@pytest.mark.exhaustive
def test_an_ordinary_user_has_templates_whose_forks_count_their_own_threads(
    pool_of, as_ordinary_user
):
    pool_of("bubblewrap")
    tests = b"""
import threading, time, pytest
def test_threads():
    with pytest.raises(RuntimeError):
        for _ in range(100):
            threading.Thread(target=time.sleep, args=[60]).start()
    print(threading.active_count())
"""
    code = f"""
from grader.sandbox.host.pool import Pool
from grader.sandbox.host.run import Limits, Side, run_suite
from grader.sandbox.protocol.messages import Suite, Task
suite = Suite({{"test_it.py": {tests!r}}}, ("test_it.py",))
task = Task(0, False, suite=suite, concurrency="threads")
pool = Pool.open("bubblewrap")
with pool.student(True) as first, pool.student(True) as second:
    first.container().quit = lambda: None  # Its threads stay.
    for lease in (first, second):
        outcome = run_suite(Side(lease, task), None, Limits(5, 30)).outcome("test_threads")
        print(outcome.verdict, outcome.printed.strip())
print(repr(pool.runtime.why_no_templates))
pool.close()
"""
    assert as_ordinary_user(code, []).decode().splitlines() == ["passed 65", "passed 65", "''"]


@pytest.mark.exhaustive
def test_nothing_is_left_when_the_grader_is_killed(any_pool, tmp_path):
    (tmp_path / "qr.py").write_text(
        (SAMPLES / "correct/qr.py").read_text() + "def qr_householder(A):\n    while True: pass\n"
    )
    command = [BIN / "ol", "check", "M03.3", tmp_path, "--runtime", any_pool.runtime.name]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as ol:
        with pytest.raises(subprocess.TimeoutExpired):
            ol.wait(4)
        processes = eventually(lambda: len(found := descendants(ol.pid)) >= 2 and found)
        ol.send_signal(signal.SIGSTOP)
        commands = b"\0".join(map(command_line, processes)).split(b"\0")
        ol.kill()
    eventually(lambda: not any(map(is_running, processes)))
    names = [word for word in commands if word.startswith(b"grader-")]
    assert bool(names) == (any_pool.runtime.name == "docker")
    for name in names:
        running = ["docker", "ps", "-q", "--filter", b"name=" + name]
        eventually(lambda running=running: not subprocess.check_output(running))
