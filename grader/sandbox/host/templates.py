"""Where containers come from: a fork of their kind's template if it can have one, else a launch."""

import contextlib
import logging
import os
import re
import select
import signal
import socket
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple, Self

from grader.errors import SandboxError
from grader.sandbox.host.container import SILENCE_SECONDS, Container
from grader.sandbox.protocol.messages import FORK
from grader.sandbox.runtimes.base import Launched, Runtime
from grader.sandbox.runtimes.environment import BARE, Environment

KINDS_KEPT = 12
"""Each kind holds its libraries in memory, so only those last used keep anything running."""

_TRIES = 2
# `sh` marks a mapping whose pages are shared, and are or could be made writable.
_SHARED_MEMORY = re.compile(rb"^VmFlags:.* sh ", re.MULTILINE)
_log = logging.getLogger(__name__)


class Kind(NamedTuple):
    """Containers of one kind can stand in for each other."""

    is_reusable: bool
    with_pytest: bool
    environment: Environment = BARE
    owner: int | None = None
    """Courses on one server share no container or template, since authors need not be trusted."""


FOR_CATALOGS = Kind(is_reusable=True, with_pytest=True)
FOR_SOLUTIONS = Kind(is_reusable=False, with_pytest=False)


class Templates:
    """One for each kind. So no student's container is laid out in memory like the course's."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._templates: dict[Kind, _Template] = {}
        """The kind that was last used comes last."""
        self._without: set[Kind] = set()
        self._lock = threading.Lock()
        self._closed = False

    def is_starting(self, kind: Kind) -> bool:
        """Start this kind's template. True if a container would have to wait for it."""
        if template := self._hold(kind):
            template.release()
        return template is not None and not template.is_up

    def container(self, kind: Kind) -> Container:
        complaints: list[str] = []
        while len(complaints) < _TRIES and (template := self._hold(kind)):
            was_up = template.is_up
            try:
                return template.fork()
            except BaseException as error:
                self._forget(kind, template)
                if not isinstance(error, SandboxError):
                    raise
                if was_up:
                    _log.warning("a template has ended, and is replaced: %s", error)
                else:
                    complaints += [str(error)] * (_TRIES if isinstance(error, _SharesError) else 1)
            finally:
                template.release()
        container = Container.launch(self.runtime, kind.with_pytest, kind.environment)
        if len(complaints) >= _TRIES:
            container.prove()  # If this fails too, the cause is not the template.
            self._go_without(kind, complaints[-1].strip().rpartition("\n")[2] or "it failed")
        return container

    def close(self) -> None:
        with self._lock:
            self._closed, templates, self._templates = True, self._templates, {}
        for template in templates.values():
            template.release()

    def _go_without(self, kind: Kind, reason: str) -> None:
        packages = ", ".join(kind.environment.preloaded) or "no packages"
        _log.info("containers with %s are single-use: %s", packages, reason)
        self._without.add(kind)
        if kind.environment == BARE:
            self.runtime.why_no_templates = reason

    def _hold(self, kind: Kind) -> "_Template | None":
        with self._lock:
            if self._closed or self.runtime.why_no_templates or kind in self._without:
                return None
            template = self._templates.pop(kind, None) or _Template(self.runtime, kind)
            self._templates[kind] = template
            template.hold()
            oldest = [self._templates.pop(each) for each in list(self._templates)[:-KINDS_KEPT]]
        for each in oldest:
            each.release()
        return template

    def _forget(self, kind: Kind, template: "_Template") -> None:
        with self._lock:
            if is_listed := self._templates.get(kind) is template:
                del self._templates[kind]
        if is_listed:
            template.release()


class _SharesError(SandboxError):
    """A package has left something in the template that all its forks would have in common."""


class _Template:
    """Its forks would end with it, so each holds it, and it ends with the last release."""

    def __init__(self, runtime: Runtime, kind: Kind) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(self._control)
            self._container = Container.launch(
                runtime, kind.with_pytest, kind.environment, theirs.fileno()
            )
            on_failure.pop_all()
        self._control.settimeout(SILENCE_SECONDS)
        self._runtime, self._environment = runtime, kind.environment
        self.is_up = False
        """True once a fork of it has come up."""
        self._failure: SandboxError | None = None
        self._holders = 1
        self._counting, self._forking = threading.Lock(), threading.Lock()

    def hold(self) -> None:
        with self._counting:
            self._holders += 1

    def release(self) -> None:
        with self._counting:
            self._holders -= 1
            if self._holders:
                return
        self._control.close()
        self._container.close()

    def fork(self) -> Container:
        with self._forking:
            if self._failure:
                raise self._failure
            # After an interrupt, a late answer would be taken for the next fork's.
            self._failure = SandboxError("a template was interrupted")
            try:
                container = self._ask_for_a_fork() if self.is_up else self._come_up()
            except OSError as error:
                self._failure = SandboxError(f"a template failed: {error}")
                raise self._failure from error
            except SandboxError as error:
                self._failure = error
                raise
            self._failure = None
        return container

    def _come_up(self) -> Container:
        self._container.wait_until_up()
        answer, pidfd = self._answer()
        try:
            memory = Path(f"/proc/{_pid_of(pidfd)}/smaps").read_bytes()
        finally:
            os.close(pidfd)
        if not memory:
            raise SandboxError("a template ended")
        if answer != FORK:
            raise _SharesError(answer.decode())
        if _SHARED_MEMORY.search(memory):
            raise _SharesError("a package keeps shared memory")
        (first := self._ask_for_a_fork()).prove()
        self.is_up = True
        return first

    def _ask_for_a_fork(self) -> Container:
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as on_failure:
            ours, given = [], []
            for is_input in (True, False, False):
                read, write = os.pipe()
                ours.append(write if is_input else read)
                given.append(read if is_input else write)
                on_failure.callback(os.close, ours[-1])
                theirs.callback(os.close, given[-1])
            socket.send_fds(self._control, [FORK], given)
            _, pidfd = self._answer()
            on_failure.callback(os.close, pidfd)
            fork = _Fork(pidfd, *ours)
            on_failure.pop_all()
        self.hold()
        return Container(self._runtime, Launched(fork, fork.kill, self.release), self._environment)

    def _answer(self) -> tuple[bytes, int]:
        answer, pidfds, _, _ = socket.recv_fds(self._control, 1000, 1)
        if not pidfds:
            raise SandboxError(answer.decode(errors="replace") or "a template ended")
        os.set_inheritable(pidfds[0], False)
        return answer, pidfds[0]


class _Fork:
    """A fork's warden, as `subprocess.Popen` would show it."""

    def __init__(self, pidfd: int, stdin: int, stdout: int, stderr: int) -> None:
        self._pidfd = pidfd
        self.pid = _pid_of(pidfd)
        self.stdin = os.fdopen(stdin, "wb", 0)
        self.stdout, self.stderr = os.fdopen(stdout, "rb", 0), os.fdopen(stderr, "rb", 0)

    def wait(self, timeout: float | None = None) -> int:
        """Process 1 of a container is the last in it to end."""
        events = select.poll()
        events.register(self._pidfd, select.POLLIN)
        if not events.poll(None if timeout is None else 1000 * timeout):
            raise subprocess.TimeoutExpired("a fork", timeout or 0)
        return 0

    def kill(self) -> None:
        if (pid := _pid_of(self._pidfd)) > 0:
            os.kill(pid, signal.SIGKILL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        self.wait()
        os.close(self._pidfd)


def _pid_of(pidfd: int) -> int:
    """-1 once the process is gone."""
    return int(Path(f"/proc/self/fdinfo/{pidfd}").read_text().partition("Pid:")[2].split()[0])
