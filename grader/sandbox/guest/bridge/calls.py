"""Calls to and from the other side.

One side runs at a time. While it waits for a reply it answers the other's calls, so calls nest.
"""

import contextlib
import copy
import sys
import threading
from collections.abc import Callable
from functools import partial
from traceback import walk_stack
from types import FunctionType
from typing import Any, NoReturn

import msgspec

from ....text import clean
from ...protocol.frames import GarbageError
from ...protocol.messages import (
    MAX_NESTED_CALLS,
    OUTSIDE_TESTS,
    PYPLOT,
    Blocked,
    Call,
    CannotCross,
    Draw,
    Explain,
    Figures,
    Finished,
    Quit,
    Reply,
    Task,
    Undecodable,
)
from ..captured_output import CapturedOutput
from ..channel import Channel
from ..evidence.steps import CallLog
from ..figures import FigureLog
from ..scratch import Folders
from ..tracebacks import Raised, Tracebacks, with_class_name
from .effects.carrying import Effects
from .foreign_code import ForeignCode
from .ledger import Ledger
from .objects.actions import Actions
from .objects.attributes import KEEP_PROXIES
from .objects.rights import Rights
from .objects.threads import in_its_thread, start_when_there_is_room
from .packing import SHORT_TEXT, Packer
from .refusals import CannotCrossError, DeniedError
from .unpacking import Unpacker
from .values import buffers
from .values.names import is_class, is_public
from .values.records import REMOTE

# These would end a catalog's loop early, or its whole run.
_STEERING = (StopIteration, StopAsyncIteration, KeyboardInterrupt, GeneratorExit)
_ENDS_A_LOOP = ("__next__", "__anext__")
_ONLY_LOOK = ("get", "dir", "member", "export", "load", "sort_of", "step", "subclass")


class BlockedAtImport(BaseException):
    """A demo at the top level of a file reached a module that is missing."""


class Bridge:
    def __init__(
        self,
        channel: Channel,
        task: Task,
        output: CapturedOutput,
        tracebacks: Tracebacks,
        folders: Folders,
    ) -> None:
        self._channel = channel
        self._task = task
        self._is_catalog = task.is_catalog
        self._may_have_threads = task.is_catalog and task.concurrency != "none"
        self._output = output
        self._tracebacks = tracebacks
        self._folders = folders
        self._ledger = ledger = Ledger(task, self.request, output.notes)
        self.permits, self.proxies = ledger.permits, ledger.proxies
        self._actions = Actions(task, Rights(task.trusted, ledger.lending), ledger.mirrors)
        self.effects = Effects(task, output, ledger, folders)
        self._turn = self.effects.turn
        self.foreign_code = ForeignCode(ledger, folders)
        self._figures = FigureLog()
        self._is_busy = False
        self._printed = ""
        grades = task.is_catalog and task.remote
        self.log = CallLog(ledger, self.effects.patches, folders.suite) if grades else None
        self.explain_waiting: Callable[[], Finished] = partial(Finished, False)
        self.begin_test(OUTSIDE_TESTS)

    def start(self) -> None:
        """Put in the hooks, which change the whole process."""
        self.effects.start()
        self.foreign_code.start()
        self._ledger.data_guard.start()
        if self._task.is_catalog:
            start_when_there_is_room(self._task.confinement.max_tasks)
        elif PYPLOT in self._task.exports:
            self._figures.start()

    def begin_test(self, name: str) -> None:
        self.permits.begin_test(name)
        self.proxies.answers.clear()
        if self.log and name != OUTSIDE_TESTS:
            self.log.begin_test()
        self._isolates = self._task.suite is not None and name in self._task.suite.isolated
        self._ledger.changeable = {} if self._isolates else None
        self.effects.begin_test(self._isolates, is_first=name == OUTSIDE_TESTS)

    def request(self, action: str, /, *operands: Any, name: str = "") -> Any:
        """Have the other side do one of its `Actions`, and return or raise what that does."""
        if action == "call" and any(map(buffers.is_borrowed, operands[1])):
            with buffers.written_back(operands[1]) as arguments:
                return self.request(action, operands[0], arguments, *operands[2:], name=name)
        sent = operands
        if action not in _ONLY_LOOK:
            self.proxies.answers.clear()
        if self._isolates and action in ("call", "each", "special", "set"):
            sent = tuple(map(self._isolated, operands))
        if self._may_have_threads and action in ("call", "special") and self._has_company():
            return in_its_thread(self.request, action, sent, name)
        self._turn.take()
        try:
            if self._is_busy:
                raise DeniedError("a finalizer cannot call another container")
            if self._turn.depth >= MAX_NESTED_CALLS:
                raise RecursionError("maximum recursion depth exceeded between two containers")
            if log := None if self._turn.depth else self.log:
                log.begin(action, operands)
            self._turn.depth += 1
            self._send([action, *sent], name)
            body, events, taken_back = self._await_reply()
            self._turn.depth -= 1
            if log:
                log.end(action, operands, body, self._printed)
        finally:
            self._turn.give()
        del taken_back
        if events:
            self.effects.replay(events)
        match body if body and type(body[0]) is str else ():
            case ("returned", result):
                return _interned(result)
            case ("argument", int(index)) if action == "call" and 0 <= index < len(sent[1]):
                return sent[1][index]
            case ("raised", error, *description) if issubclass(type(error), BaseException):
                is_loop = action in ("step", "join") or (
                    action == "special" and sent[1] in _ENDS_A_LOOP
                )
                raise self._to_raise(error, description, is_loop)
        return self.finish(Undecodable())

    def block(self, module: str) -> NoReturn:
        if self._actions.importing:
            raise BlockedAtImport
        self.finish(Blocked(module))

    def serve(self) -> None:
        """Answer calls for as long as there are any."""
        self._turn.take()
        self._await_reply()

    def finish(self, last: msgspec.Struct | None = None) -> NoReturn:
        """Exit once the host says so, which leaves no byte of this task in the stream."""
        if last is not None:
            self._channel.send(last)
        while not isinstance(self._channel.receive().message, Quit):
            pass
        self._channel.hang_up()

    def _has_company(self) -> bool:
        """Whether a catalog that has several threads is calling, and not just answering."""
        return threading.active_count() > 1 and threading.get_ident() not in self._turn.inside

    def _send(self, body: list[Any], name: str | None = None) -> None:
        """Send a call or, without a `name`, a reply."""
        is_whole = not self._turn.is_nested
        self._is_busy = True
        try:
            values = [(is_whole and self.effects.collect()) or None, *body]
            body.clear()
            payload = Packer(self._ledger).pack(values, is_whole)
        except Exception as error:
            # The other side is waiting, so nothing may be raised from here.
            is_named = isinstance(error, CannotCrossError | RecursionError)
            why = str(error) if is_named else f"a value cannot cross ({type(error).__name__})"
            line = self._folders.line_in_suite(walk_stack(sys._getframe()))
            self.finish(CannotCross(clean(why), line))
        overhead = self._turn.count()
        message = (
            Reply(*self._output.take(), overhead, self._figures.has_news)
            if name is None
            else Call(name and clean(name, 100), overhead)
        )
        self._channel.send(message, payload)

    def _await_reply(self) -> tuple[Any, Any, list[object]]:
        while True:
            self._is_busy = True
            try:
                message, payload = self._channel.receive()
            except MemoryError:
                self._channel.send(Undecodable())
                self._channel.hang_up(1)
            if type(message) is Reply:
                self._is_busy, self._printed = False, message.printed
                return self._read(payload)
            if type(message) is Call:
                self._is_busy = False
                self._turn.depth += 1
                self.proxies.calls_answered += 1
                self._send(self._answer(payload))
                self._turn.depth -= 1
            elif type(message) is Draw:
                images = self._figures.draw(message.at_most)
                self._output.take()
                self._channel.send(
                    Figures(tuple((n, len(each)) for n, each in images.items())),
                    b"".join(images.values()),
                )
            elif type(message) is Explain:
                self._channel.send(self.explain_waiting())
            else:
                self._channel.hang_up()

    def _read(self, payload: bytes) -> tuple[Any, Any, list[object]]:
        unpacker = Unpacker(self._ledger)
        was_reading, self.proxies.is_reading = self.proxies.is_reading, True
        try:
            effects, *body = unpacker.unpack(payload)
            return body, effects and self.effects.apply(effects), unpacker.taken_back
        except (GarbageError, ValueError):
            self.finish(Undecodable())
        finally:
            self.proxies.is_reading = was_reading

    def _answer(self, payload: bytes) -> list[Any]:
        body, events, taken_back = self._read(payload)
        if not body or type(body[0]) is not str:
            self.finish(Undecodable())
        action, operands = body[0], tuple(body[1:])
        depth, was_serving = self._turn.depth, self.permits.serves_a_dependency
        self._turn.give(to_answer=True)
        try:
            taken_back.clear()
            if events:
                self.effects.replay(events)
            if self._is_catalog and operands:
                self._watch(action, operands)
            result = self.effects.as_called(self._actions.perform, action, operands)
            if action == "get":
                self.effects.functions.note(operands[0], operands[1], result)
            if self.log and action == "call" and type(result) is str:
                self.log.answered(operands[0], result)
            if self._isolates and action == "call" and type(operands[0]) is FunctionType:
                result = self._isolated(result)
            # A text or a tuple that is handed back is still the same one.
            for at, given in enumerate(operands[1] if action == "call" else ()):
                if given is result:
                    return ["argument", at]
            return ["returned", _interned(result)]
        except BaseException as error:
            return ["raised", error, *self._tracebacks.describe(error, action == "load")]
        finally:
            self.permits.serves_a_dependency = was_serving
            self._turn.take(to_answer=depth)

    def _watch(self, action: str, operands: tuple[Any, ...]) -> None:
        """Note what a student's side is about to do to something of the catalog's."""
        target = operands[2] if action == "special" else operands[0]
        is_code = type(target) is FunctionType or is_class(target)
        owner = getattr(target, "__self__", target) if callable(target) and not is_code else target
        module = (owner if is_code else type(owner)).__module__
        is_dependency = module in self._task.sources and not is_public(module)
        self.permits.serves_a_dependency = is_dependency
        if not is_dependency and action not in ("export", "load"):
            self.foreign_code.guard()
            if action not in _ONLY_LOOK and not (
                is_code and action == "call" and len(operands) == 3
            ):
                self.permits.changed = True

    def _isolated(self, value: Any) -> Any:
        memo: dict[Any, Any] = {KEEP_PROXIES: True}
        with self.permits.judging_nothing(), self._turn.as_overhead():
            copied = self._copy(value, memo)
        if (changeable := self._ledger.changeable) is not None:
            changeable.update((id(each), each) for each in memo.values())
        return copied

    def _copy(self, value: Any, memo: dict[Any, Any]) -> Any:
        kind = type(value)
        if kind is tuple:
            return tuple(self._copy(each, memo) for each in value)
        if self._ledger.by_value(kind) is None and self.proxies.number_of(value) is None:
            with contextlib.suppress(Exception):
                return copy.deepcopy(value, memo)
        return value

    def _to_raise(self, error: Any, description: list[Any], is_loop: bool) -> BaseException:
        try:
            raised = msgspec.convert(description, Raised)
        except msgspec.ValidationError:
            self.finish(Undecodable())
        kind = type(error)
        if kind is DeniedError and self.permits.guards_objects:
            self.permits.refuse(raised.message)
        steers = issubclass(kind, _STEERING) and not (is_loop and issubclass(kind, _STEERING[:2]))
        if steers and not self.permits.allows(f"raise {kind.__name__}"):
            error = RuntimeError(with_class_name(error, raised.message))
            self.permits.refuse_later(f"Your code raised {kind.__name__}.")
        BaseException.__dict__["__dict__"].__get__(error)[REMOTE] = raised
        return error  # type: ignore[no-any-return]


def _interned(result: Any) -> Any:
    """So that a constant is the same object when it is read twice, or handed back."""
    return sys.intern(result) if type(result) is str and len(result) < SHORT_TEXT else result
