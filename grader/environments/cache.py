"""The folder that holds installed packages and data. Anything in it can be made again.

public/  what a solution's container is given
closed/  what only the tests' container is given; the two names are equally long, for the relay
files/   each data file once, under its digest. Those above are hard links to these
passes/  which dependencies have passed (`grading/dependency_results.py`)
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import msgspec
import platformdirs

from grader.errors import BuildError
from grader.sandbox.runtimes.environment import TESTS_GROUP


def root() -> Path:
    """Root's own cache is closed to the users that graded code runs as."""
    usual = platformdirs.user_cache_path if os.geteuid() else platformdirs.site_cache_path
    return Path(os.environ.get("GRADER_CACHE_DIR") or usual("mutation-grader")).resolve()


def folder_for(contents: object, is_for_tests: bool) -> Path:
    digest = hashlib.sha256(msgspec.msgpack.encode(contents, order="sorted")).hexdigest()[:32]
    return root() / ("closed" if is_for_tests else "public") / digest


def make_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """The folder appears only when it is whole. Processes that want the same one take turns."""
    if folder.exists():
        return
    try:
        make_layout()
        with open(root() / "files" / f"{folder.name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                unfinished = Path(tempfile.mkdtemp(dir=folder.parent, prefix="unfinished-"))
                try:
                    fill(unfinished)
                    unfinished.chmod(0o755)
                    unfinished.rename(folder)
                finally:
                    shutil.rmtree(unfinished, ignore_errors=True)
    except OSError as error:
        raise BuildError(
            f"The course's packages and data cannot be put in {root()}: {error}. "
            "GRADER_CACHE_DIR can name another folder."
        ) from error


def make_layout() -> None:
    modes = {"": 0o711, "public": 0o711, "closed": 0o710, "files": 0o700, "passes": 0o700}
    for name, mode in modes.items():
        if not (folder := root() / name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(mode)
    with contextlib.suppress(OSError):  # Only root can, and only root changes a guest's user.
        os.chown(root() / "closed", -1, TESTS_GROUP)
