"""Environments for the graders that ours is compared with. They are kept between runs."""

import functools
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from grader.environments import cache
from tests.support.paths import ROOT
from tests.support.release import RELEASE

OTTER = "7.0.0"


def released():
    """The folder with the released `ol` and `grader`, which have their own course and lock."""

    def install(pip):
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "release.tar")
            subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
            with tarfile.open(archive) as files:
                files.extractall(folder)
            pip("--requirement", Path(folder, "requirements.lock"))
            pip("--no-deps", "--no-build-isolation", folder)

    return _environment(f"released-{RELEASE}", install)


def otter():
    """The folder with `otter`. The tests get the NumPy and pytest that they get from us."""
    pins = [f"otter-grader[grading]=={OTTER}", *(f"{n}=={version(n)}" for n in ("numpy", "pytest"))]
    name = f"otter-{OTTER}-numpy-{version('numpy')}-pytest-{version('pytest')}"
    return _environment(name, lambda pip: pip(*pins))


def _environment(name, install):
    cache.make_layout()
    folder = cache.root() / "benchmarks" / f"{name}-{sys.implementation.cache_tag}"
    if not (finished := folder / ".installed").exists():
        print(f"Installing {folder} ...")
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install(functools.partial(_pip, folder))
        finished.touch()
    return folder / "bin"


def _pip(folder, *arguments):
    subprocess.run([folder / "bin/pip", "install", "--quiet", *arguments], check=True)
