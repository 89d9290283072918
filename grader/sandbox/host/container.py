"""The host's end of one container. Nothing here blocks on the code inside."""

import contextlib
import fcntl
import json
import os
import secrets
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

import msgspec

from grader.errors import SandboxError
from grader.sandbox.host.guest_bundle import guest_bundle
from grader.sandbox.protocol.core_wait import seconds_without_a_core
from grader.sandbox.protocol.frames import READ_BYTES, Frame, FrameBuffer, GarbageError, pack
from grader.sandbox.protocol.messages import (
    Exited,
    FromRunner,
    FromWarden,
    Quit,
    Ready,
    Task,
    Tick,
    Up,
)
from grader.sandbox.runtimes.base import Launched, Runtime
from grader.sandbox.runtimes.environment import BARE, Environment
from grader.text import clean

SILENCE_SECONDS = 60
_START_TICKS = 600
_RESTART_TICKS = 40
_QUIT_TICKS = 20
_OWN_TASKS = 4
_F_SETPIPE_SZ = 1031  # Some builds of Python lack the name.
_FROM_RUNNER: "msgspec.msgpack.Decoder[FromRunner]" = msgspec.msgpack.Decoder(FromRunner)
_FROM_WARDEN: "msgspec.msgpack.Decoder[FromWarden]" = msgspec.msgpack.Decoder(FromWarden)


class RunnerEndedError(Exception):
    def __init__(self, exited: Exited) -> None:
        self.exited = exited


class Container:
    """A container that comes up in the background once it is made, and runs one task at a time."""

    def __init__(self, runtime: Runtime, launched: Launched, environment: Environment) -> None:
        self._runtime = runtime
        self._launched = launched
        self.confinement = msgspec.structs.replace(
            runtime.confinement,
            memory_bytes=runtime.confinement.memory_bytes and environment.memory_bytes,
            max_tasks=environment.max_tasks,
        )
        process = self._launched.process
        assert process.stdin and process.stdout and process.stderr
        self._stdin_file = process.stdin
        self._stdin, self._stdout = process.stdin.fileno(), process.stdout.fileno()
        self._stderr = process.stderr.fileno()
        os.set_blocking(self._stdin, False)
        self._events = select.poll()
        self._events.register(self._stdout, select.POLLIN)
        self._events.register(self._stderr, select.POLLIN)

        self._unsent = bytearray()
        self._frames = FrameBuffer(_FROM_RUNNER)
        self._reports = FrameBuffer(_FROM_WARDEN)
        self._nonce = ""
        self._up = False
        self._working = False
        self._exited: Exited | None = None
        self.cpu_seconds = self._without_a_core = 0.0
        self.used = False
        self.suite_folder = ""
        self.places: tuple[str, ...] = ()
        self.interrupt: Callable[[], None] = lambda: None
        """Is called at each tick while a runner works, and raises to stop the wait."""

    @classmethod
    def launch(
        cls,
        runtime: Runtime,
        with_pytest: bool,
        environment: Environment = BARE,
        control: int | None = None,
    ) -> Self:
        """With `control`, the other end of the host's socket, it becomes a template."""
        if control is None:
            launched = runtime.launch(environment)
        else:
            launched = runtime.launch_template(environment, control)
        self = cls(runtime, launched, environment)
        options = {
            "control": control,
            "with_pytest": with_pytest,
            "max_scratch_files": runtime.max_scratch_files,
            "folders": runtime.folders(environment),
            "preloaded": environment.preloaded,
        }
        ids = {"user": self._launched.user, "group": self._launched.group}
        bundle = {"files": guest_bundle(), "options": options, **ids}
        line = json.dumps(bundle).encode() + b"\n"
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                # Room for the whole bundle, or the container could not come up unattended.
                fcntl.fcntl(self._stdin, _F_SETPIPE_SZ, len(line))
        self._write(line)
        return self

    def seconds_without_a_core(self) -> float:
        """The runner's. Bubblewrap's warden has no /proc, and the host cannot see into Docker."""
        return self._without_a_core or seconds_without_a_core(
            _innermost(self._launched.process.pid)
        )

    def has_too_many_tasks(self) -> bool:
        """The kernel holds root to no limit on threads and processes. Docker has its own."""
        waiting, count = [self._launched.process.pid], 0
        while waiting and count <= 2 * self.confinement.max_tasks + _OWN_TASKS:
            with contextlib.suppress(OSError):
                for task in Path(f"/proc/{waiting.pop()}/task").iterdir():
                    count += 1
                    waiting += map(int, (task / "children").read_bytes().split())
        return count > self.confinement.max_tasks + _OWN_TASKS and self._runtime.name != "docker"

    def start(self, task: Task) -> None:
        self.hand_over(task)
        self.wait_until_confined()

    def wait_until_up(self) -> None:
        while not self._up:
            self._pump()

    def prove(self) -> None:
        """Wait until it is up, and close it if it does not get there."""
        try:
            self.wait_until_up()
        except BaseException:
            self.close()
            raise

    def hand_over(self, task: Task) -> None:
        self.wait_until_up()
        if self._working:
            self._wait_for_exit()
        self._working, self._exited = True, None
        self.cpu_seconds = self._without_a_core = 0.0
        self._frames.unread.clear()
        # The last runner may have left forged frames behind, but it cannot know the new nonce.
        self._nonce = secrets.token_hex(8)
        self.send(msgspec.structs.replace(task, nonce=self._nonce, confinement=self.confinement))

    def wait_until_confined(self) -> None:
        give_up = _after_ticks(_RESTART_TICKS if self.used else _START_TICKS, "no runner started")
        try:
            ready = self.receive(give_up).message
            if not isinstance(ready, Ready) or ready.nonce != self._nonce:
                raise GarbageError
        except RunnerEndedError as ended:
            raise SandboxError(f"a runner did not start: {ended.exited.output}") from ended
        except GarbageError as error:
            raise SandboxError("a runner did not start on a clean stream") from error
        self.used, self.suite_folder = True, ready.suite_folder
        self.places = ready.places

    def send(self, message: msgspec.Struct, payload: bytes = b"") -> None:
        self._write(pack(message, payload))

    def receive(self, on_tick: Callable[[], None]) -> Frame[FromRunner]:
        """The runner's next frame. `on_tick` runs while it works, and raises to stop the wait."""
        while not self._frames.unread or (frame := self._frames.pop()) is None:
            if self._exited is None:
                if self._pump():
                    self.interrupt()
                    on_tick()
            elif not self._read_what_is_left():
                raise RunnerEndedError(self._exited)
        return frame

    def ask(self, question: msgspec.Struct) -> FromRunner:
        """For a runner of the course's that is waiting."""
        self.send(question)
        try:
            return self.receive(_after_ticks(_START_TICKS, "a runner did not answer")).message
        except (RunnerEndedError, GarbageError) as error:
            raise SandboxError("a runner ended while it was waiting") from error

    def quit(self) -> None:
        """End the task without waiting. If the runner will not go, the next `start` fails."""
        if self._working and self._exited is None:
            self.send(Quit())

    def stop(self) -> str:
        """End the container, and return its runner's last output, which tells where it was."""
        self._close_stdin()
        with contextlib.suppress(SandboxError):
            self._wait_for_exit(expect_kill=True)
        return self._exited.output if self._exited else ""

    def close(self) -> None:
        """End the container and wait until it is gone."""
        self._close_stdin()
        process = self._launched.process
        deadline = time.monotonic() + 10
        # The streams are drained, or Docker's client could block on them and never finish.
        open_streams = {self._stdout, self._stderr}
        events = select.poll()
        for stream in open_streams:
            events.register(stream, select.POLLIN)
        while open_streams and time.monotonic() < deadline:
            for stream, _ in events.poll(100):
                if not os.read(stream, READ_BYTES):
                    open_streams.remove(stream)
                    events.unregister(stream)
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                self._launched.destroy()
        with process:
            self._launched.clean_up()

    def _close_stdin(self) -> None:
        if self._unsent:
            self._events.unregister(self._stdin)
            self._unsent.clear()
        self._stdin_file.close()

    def _wait_for_exit(self, expect_kill: bool = False) -> None:
        give_up = _after_ticks(_QUIT_TICKS, "the last runner would not end")
        while self._exited is None:
            self._frames.unread.clear()
            if self._pump(expect_kill):
                give_up()

    def _write(self, data: bytes) -> None:
        if self._unsent:
            self._unsent += data
        elif (written := self._write_some(data)) < len(data):
            self._events.register(self._stdin, select.POLLOUT)
            self._unsent += memoryview(data)[written:]

    def _write_some(self, data: bytes | bytearray) -> int:
        try:
            return os.write(self._stdin, data)
        except BlockingIOError:
            return 0
        except BrokenPipeError:
            return len(data)  # The container is gone, which its stderr will tell in full.

    def _read_what_is_left(self) -> bool:
        """Read what a runner sent just before it exited, which can arrive after `Exited`."""
        if any(stream == self._stdout for stream, _ in self._events.poll(20)):
            chunk = os.read(self._stdout, READ_BYTES)
            self._frames.unread += chunk
            return bool(chunk)
        return False

    def _pump(self, expect_kill: bool = False) -> bool:
        """Wait for any stream to move. True if the warden ticked."""
        ready = self._events.poll(1000 * SILENCE_SECONDS)
        if not ready:
            raise SandboxError(f"a container was silent for {SILENCE_SECONDS} s")
        ticked = False
        for stream, _ in ready:
            if stream == self._stdin:
                del self._unsent[: self._write_some(self._unsent)]
                if not self._unsent:
                    self._events.unregister(self._stdin)
            elif stream == self._stderr:
                ticked = self._read_reports(expect_kill)
            elif chunk := os.read(self._stdout, READ_BYTES):
                self._frames.unread += chunk
            else:
                self._events.unregister(self._stdout)
        return ticked

    def _read_reports(self, expect_kill: bool) -> bool:
        chunk = os.read(self._stderr, READ_BYTES)
        self._reports.unread += chunk
        if not chunk:
            complaint = clean(self._reports.unread.decode(errors="replace")).strip()
            raise SandboxError(complaint or "a container ended")
        if not self._up:
            # Before `Up`, stderr carries the warnings and complaints of the runtime and Python.
            _, up, self._reports.unread = self._reports.unread.rpartition(pack(Up()))
            self._up = bool(up)
        ticked = False
        try:
            while self._up and (frame := self._reports.pop()):
                match frame.message:
                    case Tick(cpu_seconds, without_a_core):
                        self._without_a_core = without_a_core
                        self.cpu_seconds, ticked = cpu_seconds, True
                    case Exited() as exited:
                        self._exited = exited
                        killed = exited.code == -signal.SIGKILL
                        if killed and not expect_kill and not exited.too_many_files:
                            # A runner cannot send signals, so this came from outside.
                            raise SandboxError("a runner was killed from outside its container")
        except GarbageError as error:
            complaint = clean(self._reports.unread.decode(errors="replace"))
            raise SandboxError(f"a container's warden failed: {complaint}") from error
        return ticked


def _innermost(pid: int) -> int:
    with contextlib.suppress(OSError):
        while children := Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split():
            pid = int(children[-1])
    return pid


def _after_ticks(count: int, complaint: str) -> Callable[[], None]:
    ticks = iter(range(count))

    def on_tick() -> None:
        if next(ticks, None) is None:
            raise SandboxError(complaint)

    return on_tick
