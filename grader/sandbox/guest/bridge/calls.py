"""Calls to and from the other side.

One side runs at a time. While it waits for a reply it serves the other's calls, so calls nest.
"""

from functools import partial
from typing import Any, NoReturn

import msgspec

from ...protocol.messages import Action, Blocked, Call, Quit, Reply, Task, Undecodable
from ..captured_output import CapturedOutput
from ..channel import Channel
from ..tracebacks import Tracebacks
from .copy_back import copy_arrays, copy_attributes
from .exceptions import pack_exception, unpack_exception
from .exports import Exports
from .objects import Objects
from .values import CannotCrossError, Packer, Unpacker


class BlockedAtImport(BaseException):
    """A demo at the top level of a file reached a module that is missing."""


class Bridge:
    def __init__(
        self,
        channel: Channel,
        task: Task,
        output: CapturedOutput,
        tracebacks: Tracebacks,
        suite_folder: str,
    ) -> None:
        self._channel = channel
        self._task = task
        self._output = output
        self._tracebacks = tracebacks
        self._exports = Exports(task)
        self._objects = Objects(task, self.request, suite_folder)
        self.test_number = 0
        self._copy_back = task.suite is not None and task.suite.copy_back is None

    def begin_test(self, copy_back: bool) -> None:
        self._enter_test(self.test_number + 1)
        self._copy_back = copy_back

    def request(
        self,
        action: Action,
        target: str | int,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        """Make one call on the other side, and return or raise what it does."""
        if isinstance(target, str) and target in self._task.blocked:
            if self._exports.importing:
                raise BlockedAtImport
            self.finish(Blocked(target))
        by_value: list[object] = []
        packer = Packer(partial(self._objects.describe, by_value=by_value))
        tree, arrays = packer.pack((args, kwargs))
        call = Call(action, target, name, tree, self._copy_back, self.test_number)
        self._channel.send(call, arrays)
        reply, arrays = self.serve()
        try:
            unpacker = Unpacker(partial(self._objects.revive, by_value=[]))
            result, changed_arrays, states = unpacker.unpack(reply.result, arrays)
            if self._copy_back:
                copy_arrays(packer.arrays, changed_arrays)
            for instance, state in zip(by_value, states, strict=False):
                copy_attributes(instance, self._objects.copied_back(instance), state)
        except Exception:
            self.finish(Undecodable())
        if reply.raised:
            raise unpack_exception(reply.raised, self._task)
        return result

    def serve(self) -> tuple[Reply, bytes]:
        """Answer calls until a reply arrives."""
        while True:
            try:
                message, arrays = self._channel.receive()
            except MemoryError:
                self._channel.send(Undecodable())
                self._channel.hang_up(1)
            if isinstance(message, Reply):
                return message, arrays
            if not isinstance(message, Call):
                self._channel.hang_up()
            self._answer(message, arrays)

    def finish(self, last: msgspec.Struct | None = None) -> NoReturn:
        """Exit once the host says so, which leaves no byte of this task in the stream."""
        if last is not None:
            self._channel.send(last)
        while not isinstance(self._channel.receive().message, Quit):
            pass
        self._channel.hang_up()

    def _answer(self, call: Call, arrays: bytes) -> None:
        if self._task.suite is None and call.test_number != self.test_number:
            self._enter_test(call.test_number)
        by_value: list[object] = []
        unpacker = Unpacker(partial(self._objects.revive, by_value=by_value))
        try:
            args, kwargs = unpacker.unpack(call.arguments, arrays)
        except Exception:
            self.finish(Undecodable())
        result = raised = None
        try:
            if isinstance(call.target, str):
                result = self._exports.perform(call.action, call.target, call.name, args, kwargs)
            elif call.action == "read":
                result = self._objects.read(call.target, call.name)
            else:
                result = self._objects.call(call.target, call.name, args, kwargs)
        except BaseException as error:
            raised = pack_exception(error, self._task, self._tracebacks, call.action == "load")

        changed = unpacker.arrays if call.copy_back else []
        states = [[getattr(x, n, None) for n in self._objects.copied_back(x)] for x in by_value]
        packer = Packer(partial(self._objects.describe, by_value=[]))
        try:
            tree, arrays = packer.pack((result, changed, states))
        except Exception as error:
            refusal = CannotCrossError(f"what {call.name} returned: {error}")
            raised = pack_exception(refusal, self._task, self._tracebacks)
            tree, arrays = Packer().pack((None, [], []))
        self._output.notes |= packer.subclasses
        self._channel.send(Reply(tree, raised, *self._output.take()), arrays)

    def _enter_test(self, number: int) -> None:
        self.test_number = number
        self._objects.expire()
