"""The runtime without a container: for a disposable machine, or for one's own code."""

import os
import secrets
import shutil
import signal
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from grader.errors import RuntimeUnavailableError
from grader.sandbox.protocol.messages import Confinement
from grader.sandbox.runtimes.base import Launched, Runtime, guest_variables, python_command
from grader.sandbox.runtimes.environment import BARE, TESTS_GROUP, Environment
from grader.sandbox.runtimes.libraries import interpreter, library_entries

# User ids that Debian leaves unassigned. Each guest takes one, so none can read another's scratch.
_SPARE_USERS = range(61184, 65520)
_O_PATH = getattr(os, "O_PATH", 0o10000000)  # Some builds of Python lack the name.


class Process(Runtime):
    name = "process"
    confinement = Confinement(seccomp="where available")
    max_scratch_files = None
    why_no_templates = "this runtime has no namespaces"

    def folders(self, environment: Environment) -> dict[str, str]:
        return {name: str(folder) for name, folder in environment.folders.items()}

    def prepare(self, environment: Environment, say: Callable[[str], None]) -> None:
        for folder in environment.folders.values() if os.geteuid() == 0 else ():
            for parent in folder.parents[1:]:
                if not parent.stat().st_mode & stat.S_IXOTH:
                    raise RuntimeUnavailableError(
                        f"Graded code runs as another user, to whom {parent} is closed. "
                        "Set GRADER_CACHE_DIR to a folder elsewhere."
                    )

    def launch(self, environment: Environment = BARE) -> Launched:
        if sys.platform != "linux":
            raise RuntimeUnavailableError("The process runtime needs Linux: use Docker.")
        entries = library_entries()
        user = secrets.choice(_SPARE_USERS) if os.geteuid() == 0 else None
        # Root's TMPDIR may be closed to other users.
        home = Path(tempfile.mkdtemp(prefix="grader-", dir="/tmp" if user else None))
        scratch, libraries = home / "scratch", home / "site"
        scratch.mkdir(0o700)
        libraries.mkdir()
        if user is not None:
            home.chmod(0o711)
            libraries.chmod(0o755)
            os.chown(scratch, user, user)

        descriptors = []
        with ExitStack() as stack:

            def reachable(path: Path | str) -> str:
                # Another user could not walk down to a Python that lives under /root.
                descriptors.append(os.open(path, _O_PATH))
                stack.callback(os.close, descriptors[-1])
                return f"/proc/self/fd/{descriptors[-1]}"

            for entry in entries:
                (libraries / entry.name).symlink_to(reachable(entry))
            variables = guest_variables(str(libraries), str(scratch), self.folders(environment))
            variables["PYTHONHOME"] = reachable(sys.base_prefix)
            command = python_command(str(interpreter()))
            process = self._spawn(command, cwd=scratch, env=variables, pass_fds=descriptors)

        def destroy() -> None:
            os.killpg(process.pid, signal.SIGKILL)

        def clean_up() -> None:
            # A shared test's programs outlive the warden here, but cannot leave its group.
            with suppress(ProcessLookupError):
                destroy()
            shutil.rmtree(home, ignore_errors=True)

        return Launched(
            process, destroy, clean_up, user, TESTS_GROUP if environment.is_for_tests else user
        )

    def advice(self, complaint: str) -> str:
        return "Check that this Python can import NumPy, msgspec and pytest."
