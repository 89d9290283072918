"""The runtime for macOS, hosts without user namespaces, and deployments. It mounts nothing."""

import contextlib
import os
import secrets
import subprocess
from collections.abc import Callable

from grader.sandbox.runtimes import image
from grader.sandbox.runtimes.base import (
    NOBODY,
    SCRATCH_BYTES,
    Launched,
    Runtime,
    guest_variables,
    python_command,
)
from grader.sandbox.runtimes.complaints import python_failure
from grader.sandbox.runtimes.environment import BARE, Environment

LABEL = "org.mutation-grader.sandbox"

# The daemon carries out --rm, and the warden ends when its stdin does, so a container is removed
# even if the grader is killed. The cgroup's limits are a second line behind the runner's own.
_RUN = f"""
    docker run --interactive --rm --pull never --label {LABEL} --log-driver none
    --user {NOBODY}:{NOBODY} --cap-drop ALL --security-opt no-new-privileges
    --network none --ipc none --hostname sandbox
    --read-only --tmpfs /tmp:mode=1777,size={SCRATCH_BYTES} --workdir /tmp
""".split()
_WARDEN_BYTES = 512 * 2**20
_WARDEN_TASKS = 16


class Docker(Runtime):
    name = "docker"
    why_no_templates = "Docker lets a container make no namespaces"

    def __init__(self) -> None:
        self._image = image.name()
        oci_runtime = os.environ.get("GRADER_DOCKER_OCI_RUNTIME")
        self._options = ["--runtime", oci_runtime] if oci_runtime else []
        _remove_never_started()

    def prepare(self, environment: Environment, say: Callable[[str], None]) -> None:
        image.extend(self._image, environment.folders, say)

    def launch(self, environment: Environment = BARE) -> Launched:
        name = f"grader-{secrets.token_hex(8)}"
        variables = guest_variables("/site", "/tmp", self.folders(environment))
        guest = ["env", "-i", *(f"{key}={value}" for key, value in variables.items())]
        guest += python_command("/usr/local/bin/sandbox-python")
        memory, tasks = (
            environment.memory_bytes + _WARDEN_BYTES,
            environment.max_tasks + _WARDEN_TASKS,
        )
        limits = [f"--memory={memory}", f"--memory-swap={memory}", f"--pids-limit={tasks}"]
        extended = image.extended_name(self._image, environment.folders)
        process = self._spawn([*_RUN, *limits, "--name", name, *self._options, extended, *guest])

        def destroy() -> None:
            subprocess.run(["docker", "rm", "--force", name], capture_output=True, check=False)
            process.kill()

        return Launched(process, destroy)

    def advice(self, complaint: str) -> str:
        if image.is_missing_from(complaint):
            return "Build the sandbox image with `grader image`."
        if failure := python_failure(complaint):
            return f"{failure} Build the sandbox image again with `grader image`."
        if "No such file or directory: 'docker'" in complaint:
            return "Install Docker: https://docs.docker.com/engine/install/"
        if "permission denied" in complaint:
            return "Give this user access to Docker: `sudo usermod -aG docker $USER`, then log in."
        return "Start the Docker daemon, and check that `docker info` answers."


def _remove_never_started() -> None:
    """Remove our containers whose client was killed between creating and starting them."""
    stopped_and_ours = ["--filter", f"label={LABEL}", "--filter", "until=2m"]
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        prune = ["docker", "container", "prune", "--force", *stopped_and_ours]
        subprocess.run(prune, capture_output=True, check=False, timeout=10)
