"""What a failed statement asked for, whether it is an `assert`, or of unittest, NumPy or pandas."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import numpy as np
import pytest

from .catalog import UNKNOWN, Catalog, Scene, called_name

EQUAL, CLOSE, OF_A_TYPE = "{}", "about {}", "an object of the type {}"
_SAME = "{} itself, and no copy"
# What is wanted of the left side, and of the right one.
_WANTED: dict[type, tuple[str, str]] = {
    ast.Eq: (EQUAL, EQUAL),
    ast.Is: (_SAME, _SAME),
    ast.NotEq: ("anything but {}",) * 2,
    ast.IsNot: ("an object other than {}",) * 2,
    ast.Lt: ("less than {}", "more than {}"),
    ast.LtE: ("at most {}", "at least {}"),
    ast.Gt: ("more than {}", "less than {}"),
    ast.GtE: ("at least {}", "at most {}"),
    ast.In: ("something in {}", "something that contains {}"),
    ast.NotIn: ("something that is not in {}", "something that does not contain {}"),
}
_BY_NAME = {
    r"assertNotEqual": _WANTED[ast.NotEq],
    r"assertIs": _WANTED[ast.Is],
    r"assertIsNot": _WANTED[ast.IsNot],
    r"assertLess|assert_array_less": _WANTED[ast.Lt],
    r"assertLessEqual": _WANTED[ast.LtE],
    r"assertGreater": _WANTED[ast.Gt],
    r"assertGreaterEqual": _WANTED[ast.GtE],
    r"assertIn": _WANTED[ast.In],
    r"assertNotIn": _WANTED[ast.NotIn],
    r"assertCountEqual": ("{}, in any order",) * 2,
    r"assertIsInstance|isinstance": (OF_A_TYPE, ""),
    r"assertAlmostEqual|(assert_)?(all|is)?close|assert_\w*(almost|approx)_equal": (CLOSE, CLOSE),
    r"assert(List|Tuple|Set|Dict|Sequence|MultiLine)?Equal": (EQUAL, EQUAL),
    r"(assert_)?(array_|frame_|series_)?equal": (EQUAL, EQUAL),
}
_OF_ONE_VALUE = {"assertIsNone": (EQUAL, None), "assertIsNotNone": ("anything but {}", None)}
_APPROX = {type(pytest.approx(each)) for each in (0, [0], {0: 0}, np.zeros(1))}
_EXPECTS_AN_ERROR = ("raises", "assertRaises", "assertRaisesRegex")


@dataclass(frozen=True)
class Side:
    node: ast.expr | None
    value: Any
    wanted: str = EQUAL
    """What this side should be, where `{}` is the other. Empty if it cannot be the student's."""


Check = tuple[Side, Side]


def check_in(scene: Scene, beneath: Sequence[FrameType] = ()) -> Check | None:
    """`beneath` are the frames that the scene's statement has called."""
    match scene.statement:
        case ast.Assert(test):
            check = _of_a_condition(scene, test, True)
        case ast.Expr(ast.Call() as call):
            check = _of_a_call(scene, call, _arguments(called_name(call), beneath))
        case _:
            return None
    return check and _without_approx(scene, *_in_plain_words(*check))


def error_expected(catalog: Catalog, scene: Scene) -> str:
    """The exception that the statement should have raised."""
    for node in catalog.around(scene.statement):
        match node:
            case ast.With([ast.withitem(call), *_]) | ast.Expr(call):
                if isinstance(call, ast.Call) and called_name(call) in _EXPECTS_AN_ERROR:
                    kinds = getattr(call.args[0], "elts", call.args[:1]) if call.args else []
                    return " or ".join(ast.unparse(each).rpartition(".")[2] for each in kinds)
    return ""


def authors_words(scene: Scene, error: BaseException, beneath: Sequence[FrameType]) -> str:
    """The message that the test's author gave the check."""
    if isinstance(scene.statement, ast.Assert):
        words = str(error).rpartition("\nassert ")[0] or str(error)
        return words.replace("\n  ", "\n") if scene.statement.msg else ""
    given = (frame.f_locals.get(name) for frame in beneath[:1] for name in ("msg", "err_msg"))
    words = next((each for each in given if type(each) is str), "")
    # unittest writes its own message into that variable.
    return words if words and words != str(error) else str(error).partition(" : ")[2]


def _of_a_condition(scene: Scene, node: ast.expr, should_hold: bool) -> Check | None:
    def sides(left: ast.expr, right: ast.expr, wanted: tuple[str, str]) -> Check:
        return Side(left, scene.value(left), wanted[0]), Side(right, scene.value(right), wanted[1])

    match node:
        case ast.UnaryOp(ast.Not(), inner):
            return _of_a_condition(scene, inner, not should_hold)
        case ast.BoolOp(ast.And(), parts) if should_hold:
            false = (p for p in parts if (v := scene.value(p)) is not UNKNOWN and not v)
            return next((_of_a_condition(scene, part, True) for part in false), None)
        case ast.BoolOp() | ast.Compare(ops=[_, _, *_]):
            return None
        case _ if not should_hold:
            pass
        case ast.Compare(
            ast.Call(ast.Name("abs") | ast.Attribute(attr="abs" | "fabs" | "norm"), [difference]),
            [ast.Lt() | ast.LtE()],
        ) if isinstance(difference, ast.BinOp) and isinstance(difference.op, ast.Sub):
            return sides(difference.left, difference.right, (CLOSE, CLOSE))
        case ast.Compare(left, [operator], [right]):
            return sides(left, right, _WANTED[type(operator)])
        case ast.Call(ast.Attribute(inner, "all"), []) | ast.Call(
            ast.Attribute(attr="all"), [inner]
        ):
            return _of_a_condition(scene, inner, True)
        case ast.Call(ast.Attribute(left, "equals"), [right]):
            return sides(left, right, (EQUAL, EQUAL))
        case ast.Call(args=[left, right, *_]) if wanted := _wanted_by(called_name(node)):
            return sides(left, right, wanted)
    match node:
        case ast.Call(ast.Name("all" | "any" as name), [ast.GeneratorExp(inner)]):
            # These stop at the call that decides.
            is_decided = (name == "all") == should_hold and not isinstance(inner, ast.Compare)
            return _of_a_condition(scene, inner, should_hold) if is_decided else None
    return Side(node, scene.value(node)), Side(None, should_hold, "")


def _of_a_call(scene: Scene, call: ast.Call, values: list[Any]) -> Check | None:
    name = called_name(call)
    sides = [Side(node, scene.value(node)) for node in call.args[:2]]
    for index, value in enumerate(values[: len(sides)]):
        if sides[index].value is UNKNOWN:
            sides[index] = replace(sides[index], value=value)
    if sides and name in ("assertTrue", "assertFalse"):
        check = _of_a_condition(scene, call.args[0], name == "assertTrue")
        return (sides[0], check[1]) if check and check[0].node is call.args[0] else check
    if sides and name in _OF_ONE_VALUE:
        phrase, other = _OF_ONE_VALUE[name]
        return replace(sides[0], wanted=phrase), Side(None, other, "")
    if len(sides) == 2 and name.startswith("assert") and (wanted := _wanted_by(name)):
        return replace(sides[0], wanted=wanted[0]), replace(sides[1], wanted=wanted[1])
    return None


def _wanted_by(name: str) -> tuple[str, str] | None:
    return next((each for names, each in _BY_NAME.items() if re.fullmatch(names, name)), None)


def _arguments(function: str, frames: Sequence[FrameType]) -> list[Any]:
    for frame in frames:
        if (code := frame.f_code).co_name == function:
            names = [name for name in code.co_varnames[: code.co_argcount] if name != "self"]
            return [frame.f_locals.get(name, UNKNOWN) for name in names]
    return []


def _is_a_constant(side: Side) -> bool:
    is_a_member = isinstance(side.node, ast.Attribute) and side.node.attr.isupper()
    return is_a_member or type(side.value) in (bool, type(None), type)


def _in_plain_words(left: Side, right: Side) -> Check:
    """`is None` asks for a value like any other, and `assert total()` does not ask for True."""
    if left.wanted == _SAME and any(map(_is_a_constant, (left, right))):
        return replace(left, wanted=EQUAL), replace(right, wanted=EQUAL)
    is_of_truth = right.node is None and type(right.value) is bool
    if is_of_truth and left.value is not UNKNOWN and not isinstance(left.value, bool | np.bool_):
        return replace(left, wanted=f"a {str(right.value).lower()} value"), right
    return left, right


def _without_approx(scene: Scene, left: Side, right: Side) -> Check:
    def plain(side: Side) -> Side:
        if called_name(side.node) == "approx" and (args := getattr(side.node, "args", [])):
            return Side(args[0], scene.value(args[0]))
        return Side(side.node, side.value.expected) if type(side.value) in _APPROX else side

    plain_left, plain_right = plain(left), plain(right)
    if plain_left is left and plain_right is right:
        return left, right
    wanted = left.wanted.format(CLOSE)
    return replace(plain_left, wanted=wanted), replace(plain_right, wanted=wanted)
