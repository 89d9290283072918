"""The default runtime on Linux: namespaces without a daemon."""

import functools
import os
import re
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

from grader.errors import RuntimeUnavailableError, UsageError
from grader.sandbox.protocol.messages import Confinement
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
from grader.sandbox.runtimes.libraries import interpreter, library_entries

_APPARMOR_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# The steps at which bwrap stops when namespaces, or its powers inside them, are denied.
_NO_NAMESPACES = re.compile(
    r"^bwrap: .*(namespace|[ug]id map|setgroups|loopback|make / slave|pivot_root)", re.MULTILINE
)
_MISSING = "bwrap is missing."

# The scratch folder is not /tmp, where the interpreter itself may live.
_SCRATCH = "/scratch"
# No /proc: nothing needs it, and under root parts of it are writable.
_ISOLATION = f"""
    --unshare-user --uid {NOBODY} --gid {NOBODY} --cap-drop ALL
    --unshare-net --unshare-ipc --unshare-pid --as-pid-1 --unshare-uts --hostname sandbox
    --dev /dev --size {SCRATCH_BYTES} --tmpfs {_SCRATCH} --chdir {_SCRATCH}
""".split()
# For --dev, bwrap puts the guest in an inner user namespace, so that this power reaches none of
# its mounts. Forks would see each other's terminals in /dev/pts.
_FOR_A_TEMPLATE = "--cap-add CAP_SYS_ADMIN --tmpfs /dev/pts --remount-ro /dev/pts".split()
_ON, _OFF = ("", "1", "true", "yes", "on"), ("0", "false", "no", "off")
# These come after every mount, since / and /dev are writable and large until then.
_READ_ONLY = ["--remount-ro", "/dev", "--remount-ro", "/"]


class Bubblewrap(Runtime):
    name = "bubblewrap"
    confinement = Confinement(counts_own_tasks=True)

    def __init__(self) -> None:
        wish = os.environ.get("GRADER_TEMPLATES", "").strip().lower()
        if wish not in _ON + _OFF:
            raise UsageError(f"GRADER_TEMPLATES is {wish!r}. Set it to 0 or 1.")
        if wish in _OFF:
            self.why_no_templates = "GRADER_TEMPLATES turns them off"

    def launch(self, environment: Environment = BARE) -> Launched:
        return self._launch(environment, [])

    def launch_template(self, environment: Environment, control: int) -> Launched:
        return self._launch(environment, _FOR_A_TEMPLATE, pass_fds=[control])

    def _launch(self, environment: Environment, powers: list[str], **options: Any) -> Launched:
        program = shutil.which("bwrap")
        if program is None:
            raise RuntimeUnavailableError(f"{_MISSING} {self.advice(_MISSING)}")
        # conda's Python finds libraries, NumPy's BLAS among them, by a path relative to itself.
        # Without /proc, the loader has to be told where that is.
        origin = ["--setenv", "LD_ORIGIN_PATH", str(interpreter().parent)]
        guest = python_command(str(interpreter()))
        folders, mounts = self.folders(environment), list(_mounts())
        for name, folder in environment.folders.items():
            mounts += ["--ro-bind", str(folder), folders[name]]
        process = self._spawn(
            [program, *_ISOLATION, *powers, *origin, *mounts, *_READ_ONLY, *guest],
            env=guest_variables("/site", _SCRATCH, folders),
            **options,
        )
        # The whole process group is killed, since bwrap's child outlives it.
        return Launched(process, destroy=lambda: os.killpg(process.pid, signal.SIGKILL))

    def advice(self, complaint: str) -> str:
        if sys.platform != "linux":
            return "bubblewrap runs only on Linux: use Docker."
        if complaint == _MISSING or "libseccomp2" in complaint:
            return "Install it with `sudo apt-get install bubblewrap libseccomp2`."
        if failure := python_failure(complaint):
            return (
                f"{failure} It sees only the system's libraries and those in "
                f"{Path(sys.base_prefix, 'lib')}. Check that this Python imports NumPy, msgspec "
                "and pytest without LD_LIBRARY_PATH, install them again with pip, or use Docker."
            )
        if "Unknown option" in complaint:
            return "Install bubblewrap 0.7 or later."
        if not _NO_NAMESPACES.search(complaint):
            return "No cure is known for this. Try Docker."
        if _APPARMOR_RULE.exists() and _APPARMOR_RULE.read_text().strip() == "1":
            return (
                "Ubuntu's AppArmor rule keeps user namespaces from bwrap. Exempt it with:\n"
                "  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) "
                "{ userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor"
            )
        return (
            "bubblewrap needs user namespaces. Allow them with "
            "`sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`, "
            "or use Docker."
        )


@functools.cache
def _mounts() -> list[str]:
    """Mount Python and the system's libraries, but hide site-packages, which holds the course."""
    mapped = Path("/proc/self/maps").read_text().split()
    folders = {Path(path).parent for path in mapped if "/libc.so" in path or "/libc-" in path}
    folders.add(Path(os.__file__).resolve().parent)
    if sys.base_prefix != "/usr":
        folders.add(Path(sys.base_prefix).resolve() / "lib")

    arguments = []
    for path in [*sorted(folders), interpreter(), "/etc/ld.so.cache"]:
        arguments += ["--ro-bind-try", str(path), str(path)]
    # Programs name the loader, and ld.so.cache names libraries, by old places outside /usr.
    for folder in folders:
        old = Path(str(folder).removeprefix("/usr"))
        if old != folder and old.resolve() == folder:
            arguments += ["--ro-bind", str(folder), str(old)]
            folders = folders | {old}
    for loader in Path("/").glob("lib*/ld-linux*"):
        if loader.parent not in folders:
            arguments += ["--ro-bind-try", str(loader), str(loader)]
    patterns = ("*-packages", "python*/*-packages")
    for installed in {path for f in folders for pattern in patterns for path in f.glob(pattern)}:
        arguments += ["--tmpfs", str(installed), "--remount-ro", str(installed)]
    for entry in library_entries():
        arguments += ["--ro-bind", str(entry), f"/site/{entry.name}"]
    return arguments
