"""Builds of Python that are laid out differently, or that lack some of Linux's names."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from grader.sandbox.doctor.guards import GUARDS
from tests.support.commands import environment_for
from tests.support.courses import QR, RV
from tests.support.files import write_tree
from tests.support.paths import ROOT, SAMPLES
from tests.support.speeds import unavailable

WITHOUT_NAMES = """
import fcntl, os
for name in ("memfd_create", "O_PATH", "F_SETPIPE_SZ", "F_DUPFD_CLOEXEC"):
    vars(os).pop(name, None), vars(fcntl).pop(name, None)
"""
DOCTOR_WITHOUT_NAMES = f"""{WITHOUT_NAMES}
import sys
from grader.sandbox.doctor.guards import examine
from grader.sandbox.host.pool import Pool
from grader.sandbox.runtimes import RUNTIMES

class Runtime(RUNTIMES[sys.argv[1]]):
    def _spawn(self, command, **options):
        return super()._spawn([*command[:-1], {WITHOUT_NAMES!r} + command[-1]], **options)

pool = Pool.tested(Runtime())
print(examine(pool, ["seccomp filter"]))
pool.close()
"""
CRASHES = b"""
def normal(rng, n):
    import ctypes, os
    os.write(1, b"so far, so good")
    ctypes.string_at(0)
"""
# The course is in site-packages, and the environment's other folders are the host's own.
SEES_NOTHING_MORE = """
import glob as _glob, os as _os, sys as _sys
assert sorted(_os.listdir(_sys.base_prefix)) == ["bin", "lib"]
assert len(_os.listdir(_sys.base_prefix + "/bin")) == 1
assert not _glob.glob(_sys.base_prefix + "/lib/*/site-packages/*")
assert _os.listdir(_os.path.dirname(_sys.base_prefix)) == ["conda"]
"""


def run(*command, code=0):
    done = subprocess.run(
        command, env=environment_for(command[0], {}), capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def test_a_python_that_lacks_optional_names(any_pool):
    said = run(sys.executable, "-c", DOCTOR_WITHOUT_NAMES, any_pool.runtime.name)
    assert said == "{'seccomp filter': ''}\n"


@pytest.mark.sweep
def test_conda_forges_newest_python(pool_of, tmp_path):
    """One test, since each worker that ran a part of it would make the environment again."""
    pool_of("bubblewrap")
    micromamba = shutil.which("micromamba") or unavailable("micromamba", "it is not installed")
    conda, venv = tmp_path / "conda", tmp_path / "venv"
    options = ["--quiet", "--yes", "--prefix", conda, "--override-channels", "-c", "conda-forge"]
    # Asked for together, the newest NumPy could hold Python back.
    run(micromamba, "create", *options, "python", "pip")
    version = run(conda / "bin/python", "-c", "import sys; print(*sys.version_info[:2], sep='.')")
    run(micromamba, "install", *options, f"python={version.strip()}", "numpy")
    pins = re.sub(r"(?m)^numpy==.*", "", (ROOT / "requirements.lock").read_text())
    (tmp_path / "pins").write_text(pins)
    install = ["-m", "pip", "install", "--quiet", "--no-compile"]
    run(conda / "bin/python", *install, "--constraint", tmp_path / "pins", ROOT)
    run(conda / "bin/python", "-m", "venv", "--system-site-packages", "--without-pip", venv)

    def grades(python, numpy_from):
        installer = (
            "import importlib.metadata as m; print(m.distribution('numpy').read_text('INSTALLER'))"
        )
        assert run(python, "-c", installer).strip() == numpy_from
        doctor = run(python, conda / "bin/grader", "doctor", "--runtime", "bubblewrap")
        assert doctor.count("  ok  ") == len(GUARDS)

        def check(module, source, code, runtime="bubblewrap"):
            folder = write_tree(tmp_path / module.id, {module.file_name: source})
            options = ["--ref-deps", "--runtime", runtime, "--format", "json"]
            command = [python, conda / "bin/ol", "check", module.id, folder, *options]
            return json.loads(run(*command, code=code))

        assert check(QR, QR.reference + SEES_NOTHING_MORE.encode(), 0)["score"] == 1
        assert check(RV, RV.reference, 0, "process")["score"] == 1
        wrong = check(QR, (SAMPLES / "wrong/qr.py").read_bytes(), 1)
        assert wrong["findings"][0]["title"] == "A zero pivot has no sign"
        crashed = check(RV, RV.reference + CRASHES, 1)["tests"][0]
        assert (crashed["verdict"], crashed["printed"]) == ("crashed", "so far, so good")
        assert re.search(r"Segmentation fault.* line \d+ of rv.py", crashed["message"])

    grades(conda / "bin/python", numpy_from="conda")
    run(venv / "bin/python", *install, "--ignore-installed", "numpy")
    grades(venv / "bin/python", numpy_from="pip")
