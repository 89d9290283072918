"""Branch coverage of the guest, measured inside real containers.

Each process of a container writes what it has run to a shared folder as it exits.
"""

import contextlib
import os
import tempfile
from pathlib import Path

import coverage

from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes.bubblewrap import Bubblewrap

# The data stays in memory until the end, since seccomp allows SQLite no file locks. A process may
# be killed while it writes, so a file gets its suffix only when it is whole.
_MEASURED_BOOT = """
import coverage, os
measuring = coverage.Coverage(None, branch=True, config_file=False, include=["*/_grader/*"])
def save_and_exit(code, exit=os._exit):
    try:
        with open(path := "/measured/" + os.urandom(8).hex(), "wb") as file:
            file.write(measuring.get_data().dumps())
        os.rename(path, path + ".whole")
    finally:
        exit(code)
os._exit = save_and_exit
measuring.start()
exec(compile({boot!r}, "/_grader/sandbox/guest/boot.py", "exec"))
"""


class _MeasuredBubblewrap(Bubblewrap):
    def __init__(self, folder):
        self._folder = folder

    def _spawn(self, command, **options):
        program, *arguments, boot = command
        package = str(Path(coverage.__file__).parent)
        mounts = ["--ro-bind", package, "/site/coverage", "--bind", self._folder, "/measured"]
        measured = [program, *mounts, *arguments, _MEASURED_BOOT.format(boot=boot)]
        return super()._spawn(measured, **options)


@contextlib.contextmanager
def measuring_the_guest(pool):
    """A pool like this one whose guests are measured, if this test run is and bubblewrap works."""
    measuring = coverage.Coverage.current()
    if measuring is None or pool.runtime.name != "bubblewrap":
        yield pool
        return
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.closing(Pool.tested(_MeasuredBubblewrap(folder))) as measured:
            yield measured
        total = coverage.CoverageData(measuring.get_option("run:data_file"), f"guest.{os.getpid()}")
        for content in {path.read_bytes() for path in Path(folder).glob("*.whole")}:
            with contextlib.closing(coverage.CoverageData(no_disk=True)) as part:
                part.loads(content)
                total.update(part)
        assert total.measured_files(), "no guest has reported what it ran"
        total.close()
