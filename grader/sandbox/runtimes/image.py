"""The Docker runtime's image, named after what is in it."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from grader.bundled import bundled
from grader.errors import RuntimeUnavailableError
from grader.sandbox.runtimes.libraries import DISTRIBUTIONS

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
DEFAULT_BASE = f"python:{_PYTHON}-slim"


def name() -> str:
    """The image's name, which changes with the host's libraries so that no stale image is used."""
    if chosen := os.environ.get("GRADER_DOCKER_IMAGE"):
        return chosen
    recipe = " ".join([_PYTHON, *_requirements(), _dockerfile()])
    return f"mutation-grader-sandbox:{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def is_missing_from(complaint: str) -> bool:
    return "No such image" in complaint


def build(base: str = DEFAULT_BASE) -> None:
    """Wheels are fetched on the host, which has the right index and certificates."""
    with tempfile.TemporaryDirectory() as context:
        machine = _run("docker", "info", "--format", "{{.Architecture}}").strip()
        platforms = [f"--platform=manylinux_2_{minor}_{machine}" for minor in (17, 27, 28)]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        _run(*pip, "--only-binary=:all:", *platforms, f"--target={context}/site", *_requirements())
        _run(
            *("docker", "build", "--quiet", "--tag", name()),
            *("--file", str(bundled("docker") / "sandbox.Dockerfile")),
            *("--build-arg", f"BASE={base}", "--build-arg", f"PYTHON=python{_PYTHON}", context),
        )


def extended_name(base: str, folders: Mapping[str, Path]) -> str:
    """The name of the image that has these folders too. Theirs tell what is in them."""
    recipe = " ".join([base, *(f"{name}={folder.name}" for name, folder in folders.items())])
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:24]
    return f"mutation-grader-course:{digest}" if folders else base


def extend(base: str, folders: Mapping[str, Path], say: Callable[[str], None]) -> None:
    """An image for each further folder, so that modules share those that hold packages.

    The folders are copied in and not mounted, since the engine may be on another machine.
    """
    added: dict[str, Path] = {}
    for name, folder in folders.items():
        recipe = f"FROM {extended_name(base, added)}\nCOPY . /{name}\n"
        tag = extended_name(base, added := added | {name: folder})
        if not _run("docker", "image", "ls", "--quiet", tag):
            say(f"Copying the course's {name.replace('_', ' ')} into a Docker image ...")
            _run("docker", "build", "--quiet", "--tag", tag, "--file=-", str(folder), given=recipe)


def _requirements() -> list[str]:
    from importlib.metadata import version

    return [f"{distribution}=={version(distribution)}" for distribution in DISTRIBUTIONS]


def _dockerfile() -> str:
    return (bundled("docker") / "sandbox.Dockerfile").read_text()


def _run(*command: str, given: str = "") -> str:
    try:
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    except OSError as error:
        raise RuntimeUnavailableError(f"The sandbox image cannot be built: {error}") from error
    if done.returncode:
        raise RuntimeUnavailableError(f"The sandbox image cannot be built:\n{done.stderr.strip()}")
    return done.stdout
