"""Two bridges in this process, joined by pipes, with the code under test on a thread."""

import contextlib
import os
import sys
import threading
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

import pytest

from grader.sandbox.guest.bridge.calls import Bridge
from grader.sandbox.guest.bridge.stand_ins import StandIns
from grader.sandbox.guest.captured_output import CapturedOutput
from grader.sandbox.guest.channel import Channel
from grader.sandbox.guest.scratch import Folders
from grader.sandbox.guest.tracebacks import Tracebacks
from grader.sandbox.protocol.messages import (
    Blocked,
    CannotCross,
    Quit,
    Remote,
    Source,
    Suite,
    Task,
    Undecodable,
)

PATH = "python/solution.py"


class HungUp(BaseException):
    """Stands for the end of a runner's process."""


class PipeChannel(Channel):
    """Keeps what it receives. It ends its side on the messages that are meant for the host."""

    def __init__(self, incoming, outgoing):
        super().__init__(incoming, outgoing)
        self.received = []

    def send(self, message, payload=b""):
        if isinstance(message, Blocked | CannotCross | Undecodable):
            raise HungUp(message)
        super().send(message, payload)

    def receive(self):
        self.received.append(super().receive())
        return self.received[-1]

    def hang_up(self, exit_code=0):
        raise HungUp(exit_code)


@dataclass
class Link:
    solution: ModuleType
    """The stand-in that the tests would import."""
    bridge: Bridge
    channel: PipeChannel
    their_bridge: Bridge


@pytest.fixture
def connect(monkeypatch, tmp_path):
    def serve(bridge, outgoing):
        try:
            bridge.serve()
        except HungUp:
            pass
        finally:
            os.close(outgoing)

    def side(task, incoming, outgoing):
        channel, output = PipeChannel(incoming, outgoing), CapturedOutput(task.trusted)
        folders = Folders(tmp_path / str(task.trusted))
        folders.working.mkdir(parents=True, exist_ok=True)
        bridge = Bridge(channel, task, output, Tracebacks(task, folders.suite), folders)
        return bridge, channel, output, folders

    def connect(code, *names, permits=None, by_value=None, blocked=(), students_tests=False):
        """`code` is under test, and `names` are what its manifest lists."""
        module = module_from_spec(spec_from_file_location("solution", PATH))
        module.__file__ = PATH
        monkeypatch.setitem(sys.modules, "solution", module)
        exec(compile(code, PATH, "exec"), vars(module))
        permits = None if permits is None else {"test": frozenset(permits)}
        ours = Task(
            seed=0,
            trusted=not students_tests,
            remote={"solution": Remote(names)},
            by_value=by_value or {},
            suite=Suite({}, (), permits=permits, isolated=frozenset(["isolated"])),
        )
        theirs = Task(
            seed=0,
            trusted=students_tests,
            sources={"solution": Source(PATH, code.encode())},
            exports={"solution": names},
            by_value=by_value or {},
            blocked=frozenset(blocked),
        )
        (calls_in, calls_out), (replies_in, replies_out) = os.pipe(), os.pipe()
        for descriptor in (calls_in, calls_out, replies_in):
            stack.callback(os.close, descriptor)
        bridge, channel, _, folders = side(ours, replies_in, calls_out)
        module.bridge, _, module.output, _ = side(theirs, calls_in, replies_out)

        thread = threading.Thread(target=serve, args=[module.bridge, replies_out])
        thread.start()
        stack.callback(thread.join)
        stack.callback(channel.send, Quit())
        stand_in = StandIns(ours, bridge, folders).create("solution")
        type(stand_in).__load__(stand_in)
        bridge.begin_test("test")
        bridge.permits.in_a_fixture = False
        return Link(stand_in, bridge, channel, module.bridge)

    with contextlib.ExitStack() as stack:
        # Each side raises the limit while it waits, and here they have the same.
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        yield connect
