"""Two bridges in this process, joined by pipes, with the solution's side on a thread."""

import contextlib
import os
import sys
import threading
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

import pytest

from grader.sandbox.guest.bridge.calls import Bridge
from grader.sandbox.guest.bridge.stand_ins import StandIn, fill_stand_in
from grader.sandbox.guest.captured_output import CapturedOutput
from grader.sandbox.guest.channel import Channel
from grader.sandbox.guest.tracebacks import Tracebacks
from grader.sandbox.protocol.messages import Blocked, Quit, Source, Suite, Task, Undecodable

PATH = "python/solution.py"
# Classes in the test files here count as the catalog's own.
SUITE_FOLDER = os.path.dirname(__file__) + "/"


class HungUp(BaseException):
    """Stands for the end of a runner's process."""


class PipeChannel(Channel):
    """Keeps what it receives. It ends its side on the messages that are meant for the host."""

    def __init__(self, incoming, outgoing):
        super().__init__(incoming, outgoing)
        self.received = []

    def send(self, message, arrays=b""):
        if isinstance(message, Blocked | Undecodable):
            raise HungUp(message)
        super().send(message, arrays)

    def receive(self):
        self.received.append(super().receive())
        return self.received[-1]

    def hang_up(self, exit_code=0):
        raise HungUp(exit_code)


@dataclass
class Link:
    solution: ModuleType
    """The stand-in that a catalog would import."""
    bridge: Bridge
    channel: PipeChannel
    their_bridge: Bridge


@pytest.fixture
def connect(monkeypatch):
    def serve(link, outgoing):
        try:
            link.their_bridge.serve()
        except HungUp:
            pass
        finally:
            os.close(outgoing)

    def side(task, incoming, outgoing, folder):
        channel, output = PipeChannel(incoming, outgoing), CapturedOutput(task.trusted)
        return Bridge(channel, task, output, Tracebacks(task, folder), folder), channel, output

    def connect(code, *names, constants=(), exceptions=None, by_value=None, blocked=()):
        """`code` is the solution, and `names` are the callables that its manifest lists."""
        module = module_from_spec(spec_from_file_location("solution", PATH))
        module.__file__ = PATH
        monkeypatch.setitem(sys.modules, "solution", module)
        exec(compile(code, PATH, "exec"), vars(module))
        exceptions, by_value = exceptions or {}, by_value or {}
        ours = Task(
            seed=0,
            trusted=True,
            remote={"solution": names},
            constants={"solution": constants},
            exceptions={"solution": exceptions},
            by_value=by_value,
            suite=Suite({}, (), copy_back=()),
        )
        theirs = Task(
            seed=0,
            trusted=False,
            sources={"solution": Source(PATH, code.encode())},
            exports={"solution": (*names, *constants, *exceptions)},
            by_value=by_value,
            blocked=frozenset(blocked),
        )
        (calls_in, calls_out), (replies_in, replies_out) = os.pipe(), os.pipe()
        for descriptor in (calls_in, calls_out, replies_in):
            stack.callback(os.close, descriptor)
        bridge, channel, _ = side(ours, replies_in, calls_out, SUITE_FOLDER)
        their_bridge, _, their_output = side(theirs, calls_in, replies_out, "/no suite/")
        module.bridge, module.output = their_bridge, their_output
        link = Link(StandIn("solution"), bridge, channel, their_bridge)
        fill_stand_in(link.solution, ours, bridge)

        thread = threading.Thread(target=serve, args=[link, replies_out])
        thread.start()
        stack.callback(thread.join)
        stack.callback(channel.send, Quit())
        return link

    with contextlib.ExitStack() as stack:
        yield connect
