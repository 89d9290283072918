"""A runner: the fork of the warden that confines itself and then does one task."""

import builtins
import contextlib
import contextvars
import faulthandler
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from ..protocol.messages import Ready, Task
from . import tripwires
from .bridge.calls import Bridge
from .captured_output import CapturedOutput
from .channel import Channel, write_all
from .importer import Importer
from .lockdown import Lockdown
from .scratch import prepare_scratch
from .seeding import seed_everything
from .tracebacks import Tracebacks

RunSuite = Callable[[Task, str, Channel, Bridge, CapturedOutput, Tracebacks], None]

# Two signals, since faulthandler can pass one on only by sending it, which seccomp forbids.
SHOW_STACK, SHOW_PRINTS = signal.SIGUSR1, signal.SIGUSR2


def run_tasks(
    first: Task, channel: Channel, lockdown: Lockdown, run_suite: RunSuite | None
) -> NoReturn:
    """Do the first task, and the next for as long as each one `keeps_runner`."""
    vars(builtins)["input"] = _refuse_input
    faulthandler.register(SHOW_STACK, file=2)
    faulthandler.enable(file=2)

    def confine() -> None:
        # Pinned only now, so that the two sides can get ready on a core each.
        if first.core is not None:
            with contextlib.suppress(OSError):  # Docker may run on another machine.
                os.sched_setaffinity(0, {first.core})
        lockdown.apply(first.confinement)

    def run(task: Task, confine: Callable[[], None]) -> None:
        # No task inherits another's settings of NumPy, decimal or warnings.
        with warnings.catch_warnings():
            contextvars.Context().run(_run_task, task, channel, confine, run_suite)

    run(first, confine)
    while isinstance(following := channel.receive().message, Task):
        run(following, lambda: None)
    channel.hang_up()


def _run_task(
    task: Task, channel: Channel, confine: Callable[[], None], run_suite: RunSuite | None
) -> None:
    """Ends the process when the task is done, unless the task `keeps_runner`."""
    suite_folder = prepare_scratch(task)
    output, tracebacks = CapturedOutput(task.trusted), Tracebacks(task, suite_folder)
    sys.stdout = sys.stderr = output.stream
    bridge = Bridge(channel, task, output, tracebacks, suite_folder)
    sys.meta_path.insert(0, importer := Importer(task, bridge, output))
    signal.signal(SHOW_PRINTS, lambda *_: write_all(1, output.take()[0].encode()))
    seed_everything(task.seed)
    tripwires.install(task, channel)
    confine()
    channel.send(Ready(task.nonce, suite_folder))

    if task.suite and run_suite:
        run_suite(task, suite_folder, channel, bridge, output, tracebacks)
    else:
        bridge.serve()
    if not task.keeps_runner:
        bridge.finish()
    _unload_modules(importer, suite_folder)


def _unload_modules(importer: Importer, suite_folder: str) -> None:
    """Forget this task's code and suite, so that the next task imports its own."""
    sys.meta_path.remove(importer)
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        if spec and (spec.loader is importer or str(spec.origin).startswith(suite_folder)):
            del sys.modules[name]


def _refuse_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has no keyboard to read from")
