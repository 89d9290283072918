"""Resolving and installing with uv. It takes only wheels, so no package's code runs here."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

from grader.course.locks import canonical, pins_in, without_hashes
from grader.environments.cache import make_layout, root
from grader.errors import BuildError, UsageError
from grader.sandbox.runtimes.libraries import interpreter
from grader.text import clean

_OLDEST_PYTHON = "3.11"
# The guest needs these as the grader has them, so a lock leaves them out.
_OF_THE_GRADER = ("pytest", "pluggy", "iniconfig", "msgspec")
_MACHINE = {"arm64": "aarch64"}.get(platform.machine(), platform.machine())

TARGET = (sys.implementation.cache_tag, _MACHINE)
"""What installed packages depend on, besides their lock."""


def check_requirement(text: str) -> None:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        is_plain = Requirement(text).url is None and not text.endswith((".whl", ".gz", ".zip"))
    except InvalidRequirement:
        is_plain = False
    if not is_plain:
        raise UsageError(f"{text!r} is no package. Give a name, such as scipy or 'scipy>=1.14'.")


def resolve(requirements: Collection[str], earlier: Collection[str]) -> list[str]:
    """Pins for every machine and Python that the grader runs on. `earlier` ones are preferred."""
    from importlib.metadata import requires

    if not requirements:
        return []
    own = requires("mutation-grader") or ()
    bounds = [line for line in own if canonical(line) in (*_OF_THE_GRADER, "numpy")]
    with tempfile.TemporaryDirectory() as folder:
        files = {"named.in": requirements, "bounds.in": bounds, "lock.txt": earlier}
        for name, lines in files.items():
            Path(folder, name).write_text("\n".join(lines))
        _uv(
            f"{', '.join(requirements)} cannot be resolved to wheels",
            *("compile", "named.in", "--constraints=bounds.in", "--output-file=lock.txt"),
            *("--universal", f"--python-version={_OLDEST_PYTHON}", "--generate-hashes"),
            *("--no-header", "--no-annotate", *(f"--no-emit-package={n}" for n in _OF_THE_GRADER)),
            folder=folder,
        )
        return pins_in(Path(folder, "lock.txt").read_bytes())


def install(pins: Collection[str], target: Path) -> None:
    _unpack(pins, target)
    # Containers cannot write bytecode. Unchecked, it stays valid wherever the folder is copied.
    compiling = ["-m", "compileall", "-qq", "-j0", "--invalidation-mode=unchecked-hash"]
    command = [str(interpreter()), "-IS", *compiling, "-x", r"/tests/", "."]
    subprocess.run(command, cwd=target, capture_output=True, check=False, umask=0o022)


def import_names(pins: Collection[str]) -> dict[str, set[str]]:
    """The names that each package is imported by, with "pytest" for a plugin of that."""
    from importlib.metadata import distributions

    with tempfile.TemporaryDirectory() as folder:
        _unpack(pins, Path(folder))
        return {
            canonical(each.name): {file.parts[0].partition(".")[0] for file in each.files or ()}
            | ({"pytest"} if each.entry_points.select(group="pytest11") else set())
            for each in distributions(path=[folder])
        }


def _unpack(pins: Collection[str], target: Path) -> None:
    # Elsewhere, containers are Docker's.
    linux = [] if sys.platform == "linux" else [f"--python-platform={_MACHINE}-manylinux_2_28"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lock.txt").write_text("\n".join(pins))
        names = ", ".join(dict.fromkeys(without_hashes(pin).split()[0] for pin in pins))
        _uv(
            f"{clean(names, 200)} cannot be installed",
            *("install", "--requirements=lock.txt", "--require-hashes", "--no-deps"),
            *(f"--target={target}", *linux),
            folder=folder,
        )
    (target / ".lock").unlink(missing_ok=True)


def _uv(failure: str, *arguments: str, folder: str) -> None:
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", *arguments, "--only-binary=:all:", "--quiet", "--color=never"]
    command += [f"--python={interpreter()}", "--no-python-downloads"]
    make_layout()
    # With its cache on the same disk, uv links files and does not copy them.
    variables = {"UV_CACHE_DIR": str(root() / "files/uv")} | dict(os.environ)
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, check=False, umask=0o022
    )
    if done.returncode:
        raise BuildError(f"{failure}:\n{clean(done.stderr.strip())}")
