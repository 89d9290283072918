"""The runtime for macOS, hosts without user namespaces, and deployments. It mounts nothing."""

import contextlib
import os
import secrets
import subprocess

from grader.sandbox.protocol.messages import MAX_TASKS
from grader.sandbox.runtimes import image
from grader.sandbox.runtimes.base import (
    NOBODY,
    SCRATCH_BYTES,
    Launched,
    Runtime,
    guest_environment,
    python_command,
)
from grader.sandbox.runtimes.complaints import python_failure

LABEL = "org.mutation-grader.sandbox"

# The daemon carries out --rm, and the warden ends when its stdin does, so a container is removed
# even if the grader is killed. The cgroup's limits are a second line behind the runner's own.
_RUN = f"""
    docker run --interactive --rm --pull never --label {LABEL} --log-driver none
    --user {NOBODY}:{NOBODY} --cap-drop ALL --security-opt no-new-privileges
    --network none --ipc none --hostname sandbox
    --read-only --tmpfs /tmp:mode=1777,size={SCRATCH_BYTES} --workdir /tmp
    --memory 1g --memory-swap 1g --pids-limit {MAX_TASKS + 16}
""".split()


class Docker(Runtime):
    name = "docker"

    def __init__(self) -> None:
        self._image = image.name()
        oci_runtime = os.environ.get("GRADER_DOCKER_OCI_RUNTIME")
        self._options = ["--runtime", oci_runtime] if oci_runtime else []
        _remove_never_started()

    def launch(self) -> Launched:
        name = f"grader-{secrets.token_hex(8)}"
        environment = [
            f"{key}={value}" for key, value in guest_environment("/site", "/tmp").items()
        ]
        guest = ["env", "-i", *environment, *python_command("/usr/local/bin/sandbox-python")]
        process = self._spawn([*_RUN, "--name", name, *self._options, self._image, *guest])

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
