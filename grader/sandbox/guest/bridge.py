"""Calls to and from the other side.

One side runs at a time. While it waits for a reply it serves the other's calls, so calls nest.
"""

import builtins
import importlib
import os
import sys
from functools import partial
from typing import Any, NoReturn

import msgspec
import numpy as np

from .codec import Array, CannotCrossError, Packer, Unpacker
from .feedback import Feedback
from .frames import Channel, GarbageError
from .messages import Action, Blocked, Call, Job, Quit, Raised, Reply, Undecodable
from .objects import Objects

# StopIteration would end a catalog's loop early, and the others cannot be built from a message.
_EXCEPTIONS: dict[str, type[Exception]] = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type)
    and issubclass(kind, Exception)
    and not issubclass(kind, StopIteration | StopAsyncIteration | UnicodeError | ExceptionGroup)
}


class BlockedAtImport(BaseException):
    """A demo at the top level of a file reached a module that is missing."""


class Bridge:
    def __init__(self, channel: Channel, job: Job, feedback: Feedback, suite_folder: str) -> None:
        self._channel = channel
        self._job = job
        self._feedback = feedback
        self._objects = Objects(job, self.request, suite_folder)
        self._epoch = 0
        self._loading = False
        self._copy_back = job.suite is not None and job.suite.copy_back is None

    def begin_test(self, copy_back: bool) -> None:
        self._enter_epoch(self._epoch + 1)
        self._copy_back = copy_back

    def request(
        self,
        action: Action,
        target: str | int,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        if isinstance(target, str) and target in self._job.blocked:
            if self._loading:
                raise BlockedAtImport
            self.finish(Blocked(target))
        by_value: list[object] = []
        packer = Packer(partial(self._objects.describe, by_value=by_value))
        tree, arrays = packer.pack((args, kwargs))
        self._channel.send(Call(action, target, name, tree, self._copy_back, self._epoch), arrays)
        reply, arrays = self.serve()
        try:
            unpacker = Unpacker(partial(self._objects.revive, by_value=[]))
            result, changed_arrays, states = unpacker.unpack(reply.result, arrays)
            if self._copy_back:
                _copy_arrays(packer.arrays, changed_arrays)
            self._copy_states(by_value, states)
        except Exception:
            self.finish(Undecodable())
        if reply.raised:
            raise self._rebuild(reply.raised)
        return result

    def serve(self) -> tuple[Reply, bytes]:
        """Answer calls until a reply arrives."""
        while True:
            try:
                message, arrays = self._channel.receive()
            except MemoryError:
                self._channel.send(Undecodable())
                os._exit(1)
            if isinstance(message, Reply):
                return message, arrays
            if not isinstance(message, Call):
                os._exit(0)
            self._answer(message, arrays)

    def finish(self, last: msgspec.Struct | None = None) -> NoReturn:
        """Leave on the host's word, so that no byte of this job is left for the next."""
        if last is not None:
            self._channel.send(last)
        while not isinstance(self._channel.receive().message, Quit):
            pass
        os._exit(0)

    def _answer(self, call: Call, arrays: bytes) -> None:
        if self._job.suite is None and call.epoch != self._epoch:
            self._enter_epoch(call.epoch)
        by_value: list[object] = []
        unpacker = Unpacker(partial(self._objects.revive, by_value=by_value))
        try:
            args, kwargs = unpacker.unpack(call.arguments, arrays)
        except Exception:
            self.finish(Undecodable())
        result = raised = None
        try:
            result = self._perform(call, args, kwargs)
        except BaseException as error:
            raised = self._flatten(error, at_import=call.action == "load")

        changed = unpacker.arrays if call.copy_back else []
        states = [[getattr(x, n, None) for n in self._objects.copied_back(x)] for x in by_value]
        packer = Packer(partial(self._objects.describe, by_value=[]))
        try:
            tree, arrays = packer.pack((result, changed, states))
        except Exception as error:
            raised = self._flatten(CannotCrossError(f"what {call.name} returned: {error}"))
            tree, arrays = Packer().pack((None, [], []))
        self._feedback.notes |= packer.subclasses
        self._channel.send(Reply(tree, raised, *self._feedback.take()), arrays)

    def _perform(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        if isinstance(call.target, int):
            if call.action == "read":
                return self._objects.read(call.target, call.name)
            return self._objects.call(call.target, call.name, args, kwargs)
        offered = self._job.exports.get(call.target)
        if offered is None or not (call.action == "load" or call.name in offered):
            raise PermissionError(f"{call.target}.{call.name} is not offered to this run")
        self._loading = True
        try:
            module = sys.modules.get(call.target) or importlib.import_module(call.target)
        finally:
            self._loading = False
        if call.action == "load":
            return None
        if not hasattr(module, call.name):
            raise AttributeError(f"{os.path.basename(str(module.__file__))} has no {call.name}")
        found = getattr(module, call.name)
        if call.action == "each":
            return [found(*row) for row in args]
        return found if call.action == "read" else found(*args, **kwargs)

    def _enter_epoch(self, epoch: int) -> None:
        self._epoch = epoch
        self._objects.expire()

    def _copy_states(self, instances: list[object], states: list[list[object]]) -> None:
        for instance, state in zip(instances, states, strict=False):
            for name, value in zip(self._objects.copied_back(instance), state, strict=True):
                if isinstance(value, np.generic):
                    value = value.item()
                if type(value) is not type(getattr(instance, name)):
                    raise GarbageError("a copied attribute changed its type")
                setattr(instance, name, value)

    def _flatten(self, error: BaseException, at_import: bool = False) -> Raised:
        bases = (kind for kind in type(error).__mro__ if _EXCEPTIONS.get(kind.__name__) is kind)
        names = ((kind.__module__, kind.__name__) for kind in type(error).__mro__)
        return Raised(
            builtin=next(bases, RuntimeError).__name__,
            message=self._feedback.explain(error, at_import),
            traceback=self._feedback.traceback(error),
            listed=next((n for n in names if n[1] in self._job.exports.get(n[0], ())), None),
        )

    def _rebuild(self, raised: Raised) -> Exception:
        kind = _EXCEPTIONS.get(raised.builtin, RuntimeError)
        module, name = raised.listed or ("", "")
        if name in self._job.exceptions.get(module, ()):
            kind = getattr(importlib.import_module(module), name)
        error = kind(raised.message)
        vars(error)["remote_traceback"] = raised.traceback
        return error


def _copy_arrays(originals: list[Array], changed: list[Array]) -> None:
    for original, copy in zip(originals, changed, strict=False):
        same_kind = (copy.shape, copy.dtype) == (original.shape, original.dtype)
        if same_kind and copy.tobytes() != original.tobytes():
            if not original.flags.writeable:
                continue
            np.copyto(original, copy)
