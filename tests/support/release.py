"""The released commit, from the repository's history, on this environment's libraries."""

import io
import subprocess
import sys
import tarfile

from tests.support.paths import ROOT
from tests.support.speeds import unavailable

RELEASE = "beaef06"
_PROGRAM = """#!{python}
import sys
sys.path.insert(0, {folder!r})
import grader
assert grader.__file__.startswith({folder!r})
from grader.cli.{module} import main
main()
"""


def unpack_release(folder):
    """Leaves its `ol` and `grader` in `folder`/bin."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        unavailable("release", f"this checkout's history lacks {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = lambda member, _: member
        files.extractall(folder)
    (folder / "bin").mkdir()
    for name, module in (("ol", "ol"), ("grader", "staff")):
        program = folder / "bin" / name
        program.write_text(
            _PROGRAM.format(python=sys.executable, folder=str(folder), module=module)
        )
        program.chmod(0o755)
    return folder
