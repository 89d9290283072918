"""A runner: the fork of the warden that confines itself and then does one task."""

import bdb
import builtins
import contextlib
import faulthandler
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import NoReturn

from ..protocol.messages import Endless, ForbiddenCall, Ready, Task
from . import data
from .bridge.calls import Bridge
from .bridge.values import names
from .captured_output import CapturedOutput
from .causes import refuse_breakpoint, refuse_debugger
from .channel import Channel, write_all
from .importer import Importer
from .lockdown import Lockdown
from .optional_statements import OptionalStatements
from .scratch import Folders, prepare_scratch
from .seeding import seed_everything
from .tracebacks import Tracebacks
from .tripwires import Tripwires

RunSuite = Callable[[Task, Folders, Channel, Bridge, CapturedOutput, Tracebacks], None]

# Two signals, since faulthandler can pass one on only by sending it, which seccomp forbids.
SHOW_STACK, SHOW_PRINTS = signal.SIGUSR1, signal.SIGUSR2
_INPUTS_IN_A_LOOP = 1000
# Stacks count towards the limit on memory.
_THREAD_STACK_BYTES = 2 * 2**20


def run_task(
    task: Task, channel: Channel, lockdown: Lockdown, run_suite: RunSuite | None
) -> NoReturn:
    sys.breakpointhook = refuse_breakpoint
    bdb.Bdb.set_trace = refuse_debugger  # type: ignore[method-assign]
    faulthandler.register(SHOW_STACK, file=2)
    if sys.version_info >= (3, 14):
        faulthandler.enable(file=2, c_stack=False)
    else:
        faulthandler.enable(file=2)
    threading.stack_size(_THREAD_STACK_BYTES)

    names.given.update(n for n, s in task.sources.items() if s.is_given and n not in task.exports)
    folders = prepare_scratch(task)
    output, tracebacks = CapturedOutput(task.trusted), Tracebacks(task, folders.suite)
    sys.stdout, sys.stderr = output.stdout, output.stderr
    bridge = Bridge(channel, task, output, tracebacks, folders)
    optional = OptionalStatements(output, tracebacks, is_quiet=task.trusted and not task.on_disk)
    sys.meta_path.insert(0, importer := Importer(task, bridge, optional, folders))
    vars(builtins)["input"] = _without_a_keyboard(channel, bridge)
    signal.signal(SHOW_PRINTS, lambda *_: write_all(1, output.take()[0].encode()))
    seed_everything(task.seed)
    if task.forbidden:
        report = _once_in_a_test(channel, bridge, optional)
        importer.builtins |= Tripwires(task, folders.suite, report).builtins
    bridge.start()

    # Pinned only now, so that the two sides can get ready on a core each.
    if task.core is not None:
        with contextlib.suppress(OSError):  # Docker may run on another machine.
            os.sched_setaffinity(0, {task.core})
    lockdown.apply(task.confinement, task.concurrency)
    channel.send(Ready(task.nonce, folders.suite, (str(folders.root), data.folder)))
    # The name of a catalog's folder is all that guards it, so no message may show that.
    channel.secret = folders.digest.encode() if task.is_catalog else b""
    if task.suite and run_suite:
        run_suite(task, folders, channel, bridge, output, tracebacks)
    else:
        bridge.serve()
    bridge.finish()


def _once_in_a_test(
    channel: Channel, bridge: Bridge, optional: OptionalStatements
) -> Callable[[ForbiddenCall], None]:
    reported: dict[ForbiddenCall, int] = {}

    def report(call: ForbiddenCall) -> None:
        is_new = call not in reported or reported[call] != bridge.effects.test_number
        if is_new and not optional.excuse_calls:
            reported[call] = bridge.effects.test_number
            channel.send(call)

    return report


def _without_a_keyboard(channel: Channel, bridge: Bridge) -> Callable[..., str]:
    asked: Counter[int] = Counter()
    no_keyboard, read_line = sys.stdin, builtins.input

    def input(prompt: object = "") -> str:
        if sys.stdin is not no_keyboard:
            return read_line(prompt)
        asked[bridge.effects.test_number] += 1
        if asked[bridge.effects.test_number] == _INPUTS_IN_A_LOOP:
            channel.send(Endless("It asks for input() again and again, and there is no keyboard."))
            while True:
                time.sleep(1)  # The host stops the runner here, and so learns the line.
        raise EOFError("input() has no keyboard to read from")

    return input
