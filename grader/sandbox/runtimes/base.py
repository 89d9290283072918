"""What every runtime must do, and the command and environment that they all start."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, ClassVar, Protocol, Self

from grader.errors import RuntimeUnavailableError
from grader.sandbox.protocol.messages import SITE, Confinement
from grader.sandbox.runtimes.environment import BARE, Environment

SCRATCH_BYTES = 16 * 2**20
SCRATCH_FILES = 2000
NOBODY = 65534

_BOOT = Path(__file__).parent.parent / "guest" / "boot.py"


class Child(Protocol):
    """What the host uses of a `subprocess.Popen`."""

    @property
    def pid(self) -> int: ...
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    @property
    def stderr(self) -> IO[bytes] | None: ...
    def wait(self, timeout: float | None = None) -> int: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> None: ...


@dataclass(frozen=True)
class Launched:
    process: Child
    """The process whose stdin, stdout and stderr are the container's."""
    destroy: Callable[[], None]
    """Kills a container that does not end by itself when its stdin closes."""
    clean_up: Callable[[], None] = lambda: None
    user: int | None = None
    """A user id for the guest to take, where the runtime cannot give it one."""
    group: int | None = None


class Runtime(ABC):
    name: ClassVar[str]
    confinement: Confinement = Confinement()
    max_scratch_files: int | None = SCRATCH_FILES
    why_no_templates = ""
    """Empty if containers are forks of a template."""

    def prepare(self, environment: Environment, say: Callable[[str], None]) -> None:  # noqa: B027
        """Do what takes long, before any container of this environment is needed."""

    def folders(self, environment: Environment) -> dict[str, str]:
        """Where a guest finds the environment's folders."""
        return {name: f"/{name}" for name in environment.folders}

    @abstractmethod
    def launch(self, environment: Environment = BARE) -> Launched:
        """Start the guest's boot program in a new container, in its scratch folder."""

    def launch_template(self, environment: Environment, control: int) -> Launched:
        """Likewise, but the guest inherits the descriptor `control`, and may make namespaces."""
        raise RuntimeUnavailableError(self.why_no_templates)

    @abstractmethod
    def advice(self, complaint: str) -> str:
        """How to mend a container that would not start and said `complaint`."""

    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C reaches only the host, which then stops it in order.
            return subprocess.Popen(
                command, 0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, **options
            )
        except OSError as error:
            raise RuntimeUnavailableError(f"{error}. {self.advice(str(error))}") from error


def python_command(interpreter: str) -> list[str]:
    # -S keeps out site-packages. -I would also ignore PYTHONHASHSEED.
    return [interpreter, "-S", "-P", "-B", "-c", _BOOT.read_text()]


def guest_variables(libraries: str, scratch: str, folders: Mapping[str, str]) -> dict[str, str]:
    packages = [
        f"{folders[name]}/{SITE}" for name in ("test_packages", "packages") if name in folders
    ]
    # Or these libraries would keep their files in the working folder, which crosses the bridge.
    caches = ("MPLCONFIGDIR", "HYPOTHESIS_STORAGE_DIRECTORY", "XDG_CACHE_HOME") if packages else ()
    # Some virtual processors need OpenBLAS to be told which kernels they can run.
    inherited = {name: os.environ[name] for name in ["OPENBLAS_CORETYPE"] if name in os.environ}
    return inherited | {
        **dict.fromkeys(caches, f"{scratch}/cache"),
        "HOME": scratch,
        "TMPDIR": scratch,
        "LANG": "C.UTF-8",
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": "Agg",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": ":".join([*packages, libraries]),
        "PYTHONUTF8": "1",
    }
