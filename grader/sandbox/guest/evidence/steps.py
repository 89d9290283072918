"""What a test has asked of the solution.

The log keeps text and addresses, and never a value itself: that would keep objects alive which a
test expects to die, and make the bridge look for changes in them.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import StringIO
from types import CodeType, FrameType
from typing import Any, NamedTuple, ParamSpec

from ..bridge.effects.patches import Patches
from ..bridge.ledger import Ledger
from .literals import Gap, Literal, Ref, literal

P = ParamSpec("P")

_MAX_STEPS = 1000
_MAX_LASTING = 100
_MAX_NAMES = 10_000
_MAX_ITEMS = 50
_MAX_TYPED = 500
_UNCHANGING = (int, float, complex, bool, type(None), str, bytes)
# pytest looks at objects to explain a failure, which is not the test's doing.
_EXPLAINING = ("_pytest.assertion", "_pytest._io")


class Place(NamedTuple):
    """An instruction of the catalog's."""

    code: CodeType
    offset: int


@dataclass(slots=True)
class Value:
    address: int
    text: Literal
    is_simple: bool
    """It cannot change, and equal ones often share an address."""
    after: Literal | None = None
    """An argument's text after a call that changed it."""

    @property
    def ref(self) -> Ref | None:
        return self.text[0] if len(self.text) == 1 and type(self.text[0]) is Ref else None

    def is_(self, other: "Value") -> bool:
        """Whether `other`, which was seen later, is this value and has not changed since."""
        return self.address == other.address and (self.after or self.text) == other.text


@dataclass(slots=True, eq=False)
class Step:
    action: str
    """`call`, `get`, `set`, `delete` or `special`."""
    target: Value
    name: str
    """Of an attribute or a method. Empty where the target itself is called."""
    arguments: list[Value]
    keywords: list[str]
    """The names of the last arguments."""
    place: Place | None
    patched: list[str]
    typed: str
    """What the solution could read from its standard input, or did read through `input`."""
    result: Value | None = None
    items: dict[int, int] = field(default_factory=dict)
    """For each object that is an item of the result, its index."""
    raised: str = ""
    printed: str = ""
    is_lasting: bool = False
    """It is part of an import or a fixture that other tests share."""
    follows_a_gap: bool = False


def _never_raising(method: Callable[P, None]) -> Callable[P, None]:
    """The log works in the middle of a test, whose verdict must not depend on it."""

    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            method(*args, **kwargs)
        except Exception:
            return

    return guarded


class CallLog:
    def __init__(self, ledger: Ledger, patches: Patches, suite_folder: str) -> None:
        self._number_of = ledger.proxies.number_of
        self._permits = ledger.permits
        self._patches = patches
        self._suite_folder = suite_folder
        explaining = (sys.modules[name].__path__[0] for name in _EXPLAINING)
        self._asking_folders = (suite_folder, *explaining)
        self._open: dict[int, tuple[Step, Sequence[Any]]] = {}
        self._is_lasting = True
        self._is_paused = False
        self._of_the_import: list[Step] | None = None
        self.steps: list[Step] = []
        self.names: dict[int, tuple[str, str]] = {}
        """The module and the dotted name of each object that can be imported."""

    @property
    def last(self) -> Step | None:
        """Of the test's own."""
        return next((step for step in reversed(self.steps) if not step.is_lasting), None)

    def begin_test(self) -> None:
        if self._of_the_import is None:
            self._of_the_import = self.steps[:_MAX_LASTING]
        self.steps, self._is_lasting = [*self._of_the_import], False

    @contextmanager
    def lasting(self) -> Iterator[list[Step]]:
        """Gives the steps of a fixture that other tests share, once it is set up."""
        before, self._is_lasting = self._is_lasting, True
        earlier, made = set(self.steps), list[Step]()
        try:
            yield made
        finally:
            self._is_lasting = before
            made += [step for step in self.steps if step not in earlier][:_MAX_LASTING]

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def value(self, value: object, sort: bool = False) -> Value:
        kind = type(value)
        if (number := self._number_of(value)) is not None:
            return Value(id(value), (Ref(number, kind.__name__),), False)
        return Value(id(value), literal(value, self._number_of, sort), kind in _UNCHANGING)

    def is_named(self, ref: Ref | None) -> bool:
        return ref is not None and ref.number in self.names

    def function(self, step: Step) -> str:
        """The name of what a step calls or reads, such as `Account.deposit`, if it has one."""
        if (ref := step.target.ref) and self.is_named(ref):
            return f"{self.names[ref.number][1]}.{step.name}".strip(".")
        return f"{ref.kind}.{step.name}" if ref and step.name else step.name

    @_never_raising
    def begin(self, action: str, operands: Sequence[Any]) -> None:
        if action == "spawn":
            action, operands = operands[1:]
        if self._is_paused or not (parts := _parts(action, operands)):
            return
        frame = self._asking(sys._getframe())
        if frame and not frame.f_code.co_filename.startswith(self._suite_folder):
            return
        action, target, name, args, keywords = parts
        # A name may have come from the solution, and must not turn into code.
        keys, given = [], [*args]
        for key, each in keywords:
            keys.append(key)
            given.append(each)
        if not all(map(str.isidentifier, (name or "_", *keys))):
            return
        patched = self._patches.active
        stdin: Any = patched.get("sys.stdin")
        can_be_read = type(stdin) is StringIO and not stdin.closed
        step = Step(
            action,
            self.value(target),
            name,
            list(map(self.value, given)),
            keys,
            Place(frame.f_code, frame.f_lasti) if frame else None,
            list(patched),
            stdin.getvalue()[stdin.tell() :][:_MAX_TYPED] if can_be_read else "",
            is_lasting=self._is_lasting,
        )
        if len(self.steps) >= _MAX_STEPS:
            del self.steps[_MAX_STEPS // 4 : -_MAX_STEPS // 4]
            self.steps[_MAX_STEPS // 4].follows_a_gap = True
        self.steps.append(step)
        self._open[threading.get_ident()] = step, given

    @_never_raising
    def answered(self, function: object, result: str) -> None:
        """The solution has called something of the test's, which has returned a text."""
        if self._open and function is self._patches.active.get("builtins.input"):
            self.steps[-1].typed = f"{self.steps[-1].typed}{result}\n"[:_MAX_TYPED]

    @_never_raising
    def end(self, action: str, operands: Sequence[Any], reply: list[Any], printed: str) -> None:
        """`reply` is as the other side sent it, so it may be anything."""
        if len(reply) < 2 or type(reply[0]) is not str or action == "spawn":
            return
        how, result = reply[:2]
        if how == "returned":
            self._name(action, operands, result)
        if action == "join" and type(result) is tuple:
            if not result:
                return
            result = result[0]
        if not (entry := self._open.pop(threading.get_ident(), None)):
            return
        step, given = entry
        step.printed = printed
        if how == "raised":
            step.raised = type(result).__name__
        elif how == "argument" and type(result) is int and 0 <= result < len(given):
            self._keep_result(step, given[result])
        else:
            self._keep_result(step, result)
        if self._permits.changed:
            for argument, now in zip(step.arguments, given, strict=True):
                if not argument.is_simple and (text := self.value(now).text) != argument.text:
                    argument.after = text

    def _keep_result(self, step: Step, result: Any) -> None:
        step.result = self.value(result)
        if type(result) in (list, tuple) and len(step.result.text) > 1:
            for at, number in enumerate(map(self._number_of, result[:_MAX_ITEMS])):
                if number is not None:
                    step.items[number] = at

    def _name(self, action: str, operands: Sequence[Any], result: object) -> None:
        if action not in ("load", "get") or len(self.names) > _MAX_NAMES:
            return
        if (number := self._number_of(result)) is None or number in self.names:
            return
        if action == "load":
            self.names[number] = operands[0], ""
        elif operands[1].isidentifier() and (owner := self.names.get(self._number_of(operands[0]))):  # type: ignore[arg-type]
            self.names[number] = owner[0], f"{owner[1]}.{operands[1]}".lstrip(".")

    def _asking(self, frame: FrameType | None) -> FrameType | None:
        """The innermost frame of the catalog's, or of pytest's as it explains a failure."""
        while frame and not frame.f_code.co_filename.startswith(self._asking_folders):
            frame = frame.f_back
        return frame


def _parts(action: str, operands: Sequence[Any]) -> tuple[str, Any, str, Any, Any] | None:
    """A request's action, target, name, arguments and keywords, if it is a step."""
    if action == "call":
        target, args, keywords, *method = operands
        return action, target, "".join(method), args, keywords
    if action == "each":
        return "call", operands[0], "", [Gap("one of many inputs")], ()
    if action == "special":
        _, name, target, args, keywords = operands
        return action, target, name, args, keywords
    if action == "member":
        kind, name, target, _ = operands
        action, operands = "get", (kind if target is None else target, name)
    if action in ("get", "set", "delete") and not operands[1].startswith("__"):
        return action, operands[0], operands[1], operands[2:], ()
    return None
