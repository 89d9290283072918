import socket

import pytest

from tests.support import run_command


def test_a_user_is_added_once_whatever_the_letter_case(tmp_path):
    added = run_command("grader", "user", "add", "Ada@Example.edu", GRADER_DATA_DIR=tmp_path)
    assert added.returncode == 0 and added.stdout.splitlines()[-1].startswith("mg_")
    again = run_command("grader", "user", "add", "ada@example.edu", GRADER_DATA_DIR=tmp_path)
    assert (again.returncode, again.stderr) == (5, "There is already a user ada@example.edu.\n")


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["user", "add", "nobody"], {}, "is not an email address"),
        (["user", "add", "a@b", "--role", "dean"], {}, "'student', 'ta', 'instructor'"),
        (["user", "add", "a@b"], {"GRADER_DATABASE_URL": "nonsense"}, "cannot be opened"),
        (["serve"], {"GRADER_WORKERS": "many"}, "GRADER_WORKERS"),
        (["serve", "--port", "0"], {"PATH": "/nowhere", "GRADER_RUNTIME": "auto"}, "No runtime"),
    ],
)
def test_wrong_usage_names_the_cause(arguments, settings, words):
    done = run_command("grader", *arguments, **settings)
    assert done.returncode == 5
    assert words in done.stderr and "Traceback" not in done.stderr


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_command("grader", "serve", "--port", taken.getsockname()[1])
    assert done.returncode == 5 and "Try --port" in done.stderr


def test_the_doctor_finds_every_guard_in_a_container(container_pool):
    done = run_command("grader", "doctor", "--runtime", container_pool.runtime.name)
    assert (done.returncode, done.stdout.count("  ok  ")) == (0, 16)


def test_the_doctor_says_what_the_process_runtime_lacks(pool_of):
    pool_of("process")
    done = run_command("grader", "doctor", "--runtime", "process")
    assert done.returncode == 1 and "MISSING  no files of the host" in done.stdout


@pytest.mark.parametrize(
    ("setting", "cure"),
    [("GRADER_DOCKER_IMAGE", "`grader image`"), ("DOCKER_HOST", "Start the Docker daemon")],
)
def test_the_doctor_says_how_to_mend_docker(pool_of, tmp_path, setting, cure):
    pool_of("docker")
    absent = f"unix://{tmp_path}/absent" if setting == "DOCKER_HOST" else "mutation-grader-absent"
    done = run_command("grader", "doctor", "--runtime", "docker", **{setting: absent})
    assert done.returncode == 1 and cure in done.stdout


def test_the_doctor_says_how_to_get_user_namespaces(tmp_path):
    fake = tmp_path / "bwrap"
    fake.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
    fake.chmod(0o755)
    done = run_command("grader", "doctor", "--runtime", "bubblewrap", PATH=tmp_path)
    assert done.returncode == 1
    assert "No permissions" in done.stdout and "user namespaces" in done.stdout
