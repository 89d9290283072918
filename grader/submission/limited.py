"""Runs work on a student's bytes in a child process, under limits of CPU time and memory.

Python's parser, its compiler and its codecs can take minutes and gigabytes for a small file, and
no thread can interrupt them. A child only reads such bytes and never runs them, so it is trusted,
and serves one call after another.
"""

import atexit
import contextlib
import os
import pickle
import resource
import selectors
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from grader.errors import SandboxError

T = TypeVar("T")

_IDLE_CHILDREN = 4
# Python seldom gives memory back, so a child that has held more than this is not used again.
_RETIRE_AT_BYTES = 16 * 2**20
# Ordinary work takes milliseconds. Longer work yields the cores to other students' grades.
_PROMPT_CPU_SECONDS = 0.15
_NICENESS = 12
_PAST_A_LIMIT = (-signal.SIGPROF, -signal.SIGSEGV, -signal.SIGABRT)
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; import {{}}, {__name__} as it; it.serve()"


class TooCostlyError(Exception):
    """The work ran out of its CPU time or its memory."""


@dataclass(frozen=True)
class Limit:
    cpu_seconds: float
    mebibytes: float = 256


def limited(limit: Limit, function: Callable[..., T], *arguments: object) -> T:
    """Return or raise what `function(*arguments)` does. All of these must pickle."""
    with _lock:
        child = _idle.pop() if _idle else None
    if child:
        with contextlib.suppress(SandboxError):  # It may have been killed while it waited.
            return child.call(limit, function, arguments)
    return _Child().call(limit, function, arguments)


def start_ahead(module: str) -> None:
    """Have a child come up meanwhile, and import the module whose functions it will be given."""
    with _lock:
        if not _idle:
            _idle.append(_Child(module))


class _Child:
    def __init__(self, module: str = __name__) -> None:
        path = [str(Path(__file__).parents[2]), *filter(os.path.isabs, sys.path)]
        pipe, boot = subprocess.PIPE, _BOOT.format(module)
        self._process = subprocess.Popen(
            [sys.executable, "-ISc", boot, *path], stdin=pipe, stdout=pipe, start_new_session=True
        )

    def call(self, limit: Limit, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        reusable = False
        try:
            began = self._cpu_seconds()
            pickle.dump((limit, function, arguments), requests)
            requests.flush()
            is_prompt = self._answers_before(began + _PROMPT_CPU_SECONDS)
            result, raised, is_small = pickle.load(answers)
            reusable = is_prompt and is_small
        except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
            if (code := self._process.wait()) in _PAST_A_LIMIT:
                raise TooCostlyError from error
            raise SandboxError(f"the process that reads files ended with {code}") from error
        finally:
            self._release(reusable)
        if raised:
            raise raised
        answer: T = result
        return answer

    def _answers_before(self, cpu_seconds: float) -> bool:
        """If not, its priority is lowered, which cannot be undone."""
        with selectors.PollSelector() as selector:
            selector.register(self._process.stdout or -1, selectors.EVENT_READ)
            while self._cpu_seconds() < cpu_seconds:
                if selector.select(0.03):
                    return True
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)
            # Linux may share the cores among sessions first, each with a niceness of its own.
            Path(f"/proc/{self._process.pid}/autogroup").write_text(str(_NICENESS))
        return False

    def _cpu_seconds(self) -> float:
        try:
            return int(Path(f"/proc/{self._process.pid}/schedstat").read_text().split()[0]) / 1e9
        except OSError:
            return 0

    def _release(self, reusable: bool) -> None:
        with _lock:
            if reusable and len(_idle) < _IDLE_CHILDREN:
                _idle.append(self)
                return
        self.close()

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()


_idle: list[_Child] = []
_lock = threading.Lock()


@atexit.register
def close_idle_children() -> None:
    with _lock:
        while _idle:
            _idle.pop().close()


def serve() -> None:
    """The child's loop. It ends when its parent closes the pipe, or dies."""
    # A service manager signals every process of a service, while grades get time to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with contextlib.suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        while True:
            # Loading imports the function's module, which is not the work's cost.
            pickle.dump(_run(*pickle.load(requests)), answers)
            answers.flush()
    os._exit(0)


def _run(
    limit: Limit, function: Callable[..., object], arguments: tuple[object, ...]
) -> tuple[Any, Exception | None, bool]:
    result = None
    raised: Exception | None = None
    size = _address_space()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    with contextlib.suppress(ValueError):  # A lower limit is set already, or this is macOS.
        resource.setrlimit(resource.RLIMIT_AS, (size + int(limit.mebibytes * 2**20), hard))
    # SIGPROF counts CPU time alone, and its default action ends the process even inside C code.
    signal.setitimer(signal.ITIMER_PROF, limit.cpu_seconds)
    try:
        result = function(*arguments)
    except MemoryError:
        raised = TooCostlyError()
    except Exception as error:
        raised = error
    signal.setitimer(signal.ITIMER_PROF, 0)
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
    return result, raised, _address_space() - size < _RETIRE_AT_BYTES


def _address_space() -> int:
    try:
        return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    except OSError:
        return 0
