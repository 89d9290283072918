import re
import shlex

import pytest

from grader.sandbox.runtimes import libraries
from tests.support.commands import call_command, run_command


def test_the_doctor_finds_every_guard_in_a_container(container_pool):
    done = run_command("grader", "doctor", "--runtime", container_pool.runtime.name)
    assert (done.returncode, done.stdout.count("  ok  ")) == (0, 16)
    in_use = "single-use" if container_pool.runtime.name == "docker" else "fork of a template"
    assert in_use in done.stdout


@pytest.mark.exhaustive
def test_the_doctor_says_what_the_process_runtime_lacks(pool_of):
    pool_of("process")
    done = run_command("grader", "doctor", "--runtime", "process")
    assert done.returncode == 1 and "MISSING  no files of the host" in done.stdout


@pytest.mark.parametrize(
    ("setting", "cure"),
    [("GRADER_DOCKER_IMAGE", "`grader image`"), ("DOCKER_HOST", "Start the Docker daemon")],
)
@pytest.mark.exhaustive
def test_the_doctor_says_how_to_mend_docker(pool_of, tmp_path, setting, cure):
    pool_of("docker")
    absent = f"unix://{tmp_path}/absent" if setting == "DOCKER_HOST" else "mutation-grader-absent"
    done = run_command("grader", "doctor", "--runtime", "docker", **{setting: absent})
    assert done.returncode == 1 and cure in done.stdout


def doctor_says(program, complaint, folder):
    """What the doctor says when the runtime's program only complains."""
    (folder / program).write_text(f"#!/bin/sh\necho {shlex.quote(complaint)} >&2; exit 1")
    (folder / program).chmod(0o755)
    runtime = {"bwrap": "bubblewrap", "docker": "docker"}[program]
    done = call_command("grader", "doctor", "--runtime", runtime, PATH=folder)
    assert done.returncode == 1 and complaint.splitlines()[-1] in done.stdout
    return done.stdout


@pytest.mark.parametrize(
    "complaint",
    [
        "bwrap: No permissions to create new namespace",
        "bwrap: Creating new namespace failed: Operation not permitted",
        "bwrap: setting up uid map: Permission denied",
        "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
        "bwrap: Failed to make / slave: Permission denied",
    ],
)
def test_the_doctor_says_how_to_get_user_namespaces(complaint, tmp_path):
    assert "user namespaces" in doctor_says("bwrap", complaint, tmp_path)


TRACEBACK = "Traceback (most recent call last):\n"
NO_FILE = "cannot open shared object file: No such file or directory"


@pytest.mark.parametrize("program", ["bwrap", "docker"])
@pytest.mark.parametrize(
    ("complaint", "cause"),
    [
        (f"{TRACEBACK}ImportError: libcblas.so.3: {NO_FILE}", "the library libcblas.so.3"),
        (f"python: error while loading shared libraries: libz.so: {NO_FILE}", "library libz.so"),
        (f"{TRACEBACK}ModuleNotFoundError: No module named 'msgspec'", "Python fails"),
        (f"{TRACEBACK}ImportError: a namespace package is not installed", "Python fails"),
        ("python: /lib/libc.so.6: version `GLIBC_2.38' not found", "Python fails"),
        ("Fatal Python error: Failed to import encodings module", "Python fails"),
        ("bwrap: execvp /opt/bin/python: No such file or directory", "Python fails"),
    ],
)
def test_the_doctor_does_not_blame_the_runtime_for_python(program, complaint, cause, tmp_path):
    said = doctor_says(program, complaint, tmp_path)
    assert cause in said
    assert not re.search("user namespaces|daemon|apt-get", said)


def test_the_doctor_guesses_no_cause(tmp_path):
    said = doctor_says("bwrap", "bwrap: Can't mkdir /site: No space left on device", tmp_path)
    assert "namespaces" not in said


def test_the_doctor_says_how_to_get_bubblewrap(tmp_path):
    done = call_command("grader", "doctor", "--runtime", "bubblewrap", PATH=tmp_path)
    assert done.returncode == 1 and "apt-get install bubblewrap" in done.stdout


def test_the_doctor_names_a_library_that_is_not_installed(monkeypatch):
    monkeypatch.setitem(libraries.DISTRIBUTIONS, "absent", ("absent",))
    libraries.library_entries.cache_clear()
    done = call_command("grader", "doctor", "--runtime", "process")
    assert done.returncode == 1 and "absent is not installed" in done.stdout
