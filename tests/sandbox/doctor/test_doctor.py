import pytest

from tests.support.commands import call_command, run_command


def test_the_doctor_finds_every_guard_in_a_container(container_pool):
    done = run_command("grader", "doctor", "--runtime", container_pool.runtime.name)
    assert (done.returncode, done.stdout.count("  ok  ")) == (0, 16)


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


def test_the_doctor_says_how_to_get_user_namespaces(tmp_path):
    fake = tmp_path / "bwrap"
    fake.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
    fake.chmod(0o755)
    done = call_command("grader", "doctor", "--runtime", "bubblewrap", PATH=tmp_path)
    assert done.returncode == 1
    assert "No permissions" in done.stdout and "user namespaces" in done.stdout
