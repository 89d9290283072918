"""Process 1 of a container. It imports the heavy libraries once and forks a runner for each task.

It never reads the stream and never runs a task's code, so what it reports can be believed. It ends,
and its runner with it, when stdin closes: that is how the host stops a container, and it also
happens when the host is killed.
"""

import gc
import os
import select
import signal
import site
import time
import traceback
from typing import NoReturn

import msgspec
import numpy as np

from ...text import clean, shorten
from ..protocol.core_wait import seconds_without_a_core
from ..protocol.frames import READ_BYTES, pack
from ..protocol.messages import TICK_SECONDS, Exited, Task, Tick, Up
from . import data, packages
from .channel import Channel, write_all
from .lockdown import Lockdown, die_with_parent, hide_from_children
from .runner import SHOW_PRINTS, SHOW_STACK, RunSuite, run_task
from .warm_up import warm_up

# Ends a runner whose host went away without closing the stream. No real task takes so long.
_RUNNER_LIFETIME_SECONDS = 3600
_IDLE_SECONDS = 0.25
# Most containers are ended just after their first task, and then need no further runner.
_PAUSE_SECONDS = 0.02


def main(
    with_pytest: bool,
    max_scratch_files: int | None,
    folders: dict[str, str],
    preloaded: list[str],
    control: int | None,
) -> None:
    """With the socket `control`, this is a template, and each of its forks is a warden."""
    warden = _Warden(max_scratch_files, control)
    site.setquit()
    # A service manager signals every process of a service. That must not look like a crash.
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    # OpenBLAS takes its buffer at the first large product, and exits if a limit denies it.
    np.ones((128, 128)) @ np.ones((128, 128))
    data.folder = folders.get("data", "")
    packages.load(folders, preloaded)
    if with_pytest:
        from .pytest_session import inside_pytest

        inside_pytest(warden.serve)
    else:
        warden.serve(None)


def _copy_shared_pages() -> None:
    """Write to every object while idle, so that the task does not pay for copy-on-write faults."""
    gc.unfreeze()
    gc.get_objects()
    gc.freeze()


class _Warden:
    def __init__(self, max_scratch_files: int | None, control: int | None) -> None:
        self._max_scratch_files = max_scratch_files
        self._control = control
        self._lockdown = Lockdown()
        self._incoming, self._outgoing, self._reports = os.dup(0), os.dup(1), os.dup(2)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        os.close(nothing)
        hide_from_children()

    def serve(self, run_suite: RunSuite | None) -> NoReturn:
        warm_up()
        # Keeps a runner's collector from touching, and so copying, every page of this process.
        gc.freeze()
        gc.enable()
        if self._control is not None:
            self._be_a_template(self._control)
        self._report(Up())
        stream = select.poll()
        stream.register(self._incoming, select.POLLIN)
        pause = 0.0
        # Each runner is forked ahead of its task. It closes `idle` when the task comes.
        while not any(event & select.POLLHUP for _, event in stream.poll(pause)):
            output, runner_output = os.pipe()
            task_came, idle = os.pipe()
            if (pid := os.fork()) == 0:
                os.close(output)
                os.close(task_came)
                self._become_runner(runner_output, idle, run_suite)
            os.close(runner_output)
            os.close(idle)
            os.read(task_came, 1)
            self._report(self._watch(pid, output))
            os.close(output)
            os.close(task_came)
            pause = 1000 * _PAUSE_SECONDS
        os._exit(0)

    def _be_a_template(self, control: int) -> None:
        """This returns only in a fork."""
        from .template import Template

        own = (self._incoming, self._outgoing, self._reports)
        template = Template(control, (*own, 2))
        self._report(Up())
        for given, stream in zip(template.forks(), own, strict=True):
            os.dup2(given, stream, inheritable=False)
            os.close(given)
        os.dup2(self._reports, 2)
        hide_from_children()

    def _become_runner(self, output: int, idle: int, run_suite: RunSuite | None) -> NoReturn:
        try:
            die_with_parent()
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(output)
            os.close(self._reports)
            channel = Channel(self._incoming, self._outgoing)
            if not select.select([self._incoming], [], [], _IDLE_SECONDS)[0]:
                _copy_shared_pages()
            task = channel.receive().message
            os.close(idle)
            if isinstance(task, Task):
                run_task(task, channel, self._lockdown, run_suite)
        except BaseException as error:
            write_all(2, "".join(traceback.format_exception_only(error)).encode(errors="replace"))
        finally:
            os._exit(70)

    def _watch(self, pid: int, output: int) -> Exited:
        events = select.poll()
        events.register(output, select.POLLIN)
        events.register(self._incoming, select.POLLHUP)
        cpu_clock = (~pid << 3) | 2  # The runner's CPU clock, as in clock_getcpuclockid(3).
        next_tick = time.monotonic() + TICK_SECONDS
        kill_at = next_tick + _RUNNER_LIFETIME_SECONDS
        text, crowded, poll_seconds = "", False, TICK_SECONDS

        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            for descriptor, _ in events.poll(1000 * poll_seconds):
                if descriptor == self._incoming:
                    events.unregister(descriptor)
                    os.kill(pid, SHOW_STACK)
                    os.kill(pid, SHOW_PRINTS)
                    kill_at = time.monotonic() + TICK_SECONDS
                elif chunk := os.read(output, READ_BYTES):
                    text = shorten(text + chunk.decode(errors="replace"))
                else:
                    # The runner is most likely exiting, and the host is waiting for the news.
                    events.unregister(output)
                    poll_seconds = 0.001
            if (now := time.monotonic()) >= next_tick:
                next_tick = now + TICK_SECONDS
                self._report(Tick(time.clock_gettime(cpu_clock), seconds_without_a_core(pid)))
                crowded = crowded or self._scratch_is_crowded()
                if crowded or now >= kill_at:
                    os.kill(pid, signal.SIGKILL)
        text += os.read(output, READ_BYTES).decode(errors="replace")
        return Exited(os.waitstatus_to_exitcode(ended[1]), clean(text), crowded)

    def _scratch_is_crowded(self) -> bool:
        # A tmpfs limits bytes, but empty files cost kernel memory too.
        if self._max_scratch_files is None:
            return False
        scratch = os.statvfs(".")
        return scratch.f_files - scratch.f_ffree > self._max_scratch_files

    def _report(self, event: msgspec.Struct) -> None:
        write_all(self._reports, pack(event))
