"""Running `ol`, `grader` and other programs."""

import contextlib
import gc
import io
import os
import subprocess
import sys

import pytest

from tests.support.paths import BIN

OURS = ("ol", "grader")


def environment_for(program, settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    if program in OURS:
        return environment | {"PYTHONWARNINGS": "error"}
    # Another project's program is not measured, and is not given this run's pytest options.
    ours = ("COVERAGE_", "PYTEST_ADDOPTS")
    return {name: value for name, value in environment.items() if not name.startswith(ours)}


def run_command(program, *arguments, cwd=None, **settings):
    return subprocess.run(
        [BIN / program, *map(str, arguments)],
        cwd=cwd,
        env=environment_for(program, settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )


def call_command(program, *arguments, cwd=".", **settings):
    """Like `run_command` for `ol` and `grader`, but in this process, which saves their start."""
    from grader.cli import ol, staff

    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(3)]
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(cwd):
        patch.setattr(sys, "argv", [program, *map(str, arguments)])
        for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
            patch.setattr(sys, name, stream)
        for name, value in settings.items():
            patch.setenv(name, str(value))
        # A command tunes the collector for a process that is about to end.
        patch.setattr(gc, "set_threshold", lambda _: None)
        patch.setattr(gc, "freeze", lambda: None)
        with pytest.raises(SystemExit) as ended:
            {"ol": ol, "grader": staff}[program].main()
    stdout, stderr = (stream.detach().getvalue().decode() for stream in streams[1:])
    return subprocess.CompletedProcess(arguments, ended.value.code, stdout, stderr)
