"""A runner: the fork of the warden that confines itself and then does one task."""

import bdb
import builtins
import contextlib
import contextvars
import faulthandler
import os
import signal
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from typing import NoReturn

from ..protocol.messages import Endless, ForbiddenCall, Ready, Task
from .bridge.calls import Bridge
from .captured_output import CapturedOutput
from .causes import refuse_breakpoint, refuse_debugger
from .channel import Channel, write_all
from .importer import Importer
from .lockdown import Lockdown
from .optional_statements import OptionalStatements
from .scratch import prepare_scratch
from .seeding import seed_everything
from .tracebacks import Tracebacks
from .tripwires import Tripwires

RunSuite = Callable[[Task, str, Channel, Bridge, CapturedOutput, Tracebacks], None]

# Two signals, since faulthandler can pass one on only by sending it, which seccomp forbids.
SHOW_STACK, SHOW_PRINTS = signal.SIGUSR1, signal.SIGUSR2
_INPUTS_IN_A_LOOP = 1000


def run_tasks(
    first: Task, channel: Channel, lockdown: Lockdown, run_suite: RunSuite | None
) -> NoReturn:
    """Do the first task, and the next for as long as each one `keeps_runner`."""
    sys.breakpointhook = refuse_breakpoint
    bdb.Bdb.set_trace = refuse_debugger  # type: ignore[method-assign]
    faulthandler.register(SHOW_STACK, file=2)
    if sys.version_info >= (3, 14):
        faulthandler.enable(file=2, c_stack=False)
    else:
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
    optional = OptionalStatements(output, tracebacks)
    sys.meta_path.insert(0, importer := Importer(task, bridge, optional, suite_folder))
    vars(builtins)["input"] = _without_a_keyboard(channel, bridge)
    signal.signal(SHOW_PRINTS, lambda *_: write_all(1, output.take()[0].encode()))
    seed_everything(task.seed)
    if task.forbidden:
        importer.builtins |= Tripwires(task, _once_in_a_test(channel, bridge, optional)).builtins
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


def _once_in_a_test(
    channel: Channel, bridge: Bridge, optional: OptionalStatements
) -> Callable[[ForbiddenCall], None]:
    reported: dict[ForbiddenCall, int] = {}

    def report(call: ForbiddenCall) -> None:
        is_new = call not in reported or reported[call] != bridge.test_number
        if is_new and not optional.excuse_calls:
            reported[call] = bridge.test_number
            channel.send(call)

    return report


def _without_a_keyboard(channel: Channel, bridge: Bridge) -> Callable[..., NoReturn]:
    asked: Counter[int] = Counter()

    def refuse_input(prompt: object = "") -> NoReturn:
        asked[bridge.test_number] += 1
        if asked[bridge.test_number] == _INPUTS_IN_A_LOOP:
            channel.send(Endless("It asks for input() again and again, and there is no keyboard."))
            while True:
                time.sleep(1)  # The host stops the runner here, and so learns the line.
        raise EOFError("input() has no keyboard to read from")

    return refuse_input
