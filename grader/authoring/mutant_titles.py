"""Titles for generated mutants. Students read them, so they quote nothing of the reference."""

import ast
import itertools
from collections.abc import Collection

from grader.course.model import SolutionFile
from grader.parsing import syntax_tree

Function = ast.FunctionDef | ast.AsyncFunctionDef

_THIRDS = ("early in", "midway through", "late in")
_FEWEST_LINES_FOR_THIRDS = 5


def title_of(part: SolutionFile, mutant: bytes, taken: Collection[str]) -> str:
    """The kind of change and its place, with a number if that title is `taken`."""
    path, new = _difference(syntax_tree(part.reference), syntax_tree(mutant))
    title = f"{_kind(path, new)} {_place(path)} {_public_name(part, path)}"
    numbered = (f"{title} ({number})" for number in itertools.count(2))
    return next(each for each in itertools.chain([title], numbered) if each not in taken)


def subject_of(part: SolutionFile, mutant: bytes) -> str:
    """What students know the changed code as."""
    return _public_name(part, _difference(syntax_tree(part.reference), syntax_tree(mutant))[0])


def _difference(old: ast.AST, new: ast.AST) -> tuple[list[ast.AST], ast.AST]:
    """The nodes down to the smallest that holds the whole change, and what that one became."""
    path = [old]
    while type(old) is type(new):
        before, after = list(ast.iter_child_nodes(old)), list(ast.iter_child_nodes(new))
        pairs = zip(before, after, strict=False)
        differing = [pair for pair in pairs if ast.dump(pair[0]) != ast.dump(pair[1])]
        if len(before) != len(after) or len(differing) != 1:
            break
        old, new = differing[0]
        path.append(old)
    return path, new


def _kind(path: list[ast.AST], new: ast.AST) -> str:
    match path[-1], new:
        case ast.cmpop(), _:
            return "A wrong comparison"
        case (ast.boolop(), _) | (ast.UnaryOp(ast.Not()), _):
            return "Wrong logic"
        case (ast.unaryop(), _) | (ast.UnaryOp(), _):
            return "A wrong sign"
        case ast.operator(), _:
            return "Wrong arithmetic"
        case ast.AugAssign(), ast.Assign():
            return "An overwritten value"
        case _, ast.Constant(None):
            return "A missing value"
        case ast.Constant(bool()), _:
            return "A wrong truth value"
        case ast.Constant(int() | float() | complex()), _:
            return "A wrong number"
        case ast.Constant(str() | bytes()), _:
            return "Wrong text"
        case ast.Call(), ast.Call():
            return "A missing argument"
        case ast.Break() | ast.Continue(), _:
            return "A wrong exit from a loop"
        case ast.Name() | ast.Attribute(), ast.Name() | ast.Attribute():
            return "A wrong call"
        case ast.Match(), _:
            return "A missing case"
    return "A wrong step"


def _place(path: list[ast.AST]) -> str:
    """It is followed by the function's name."""
    for outer, inner in reversed(list(itertools.pairwise(path))):
        match outer:
            case ast.Raise():
                return "in an error of"
            case ast.arguments():
                return "in a default of"
            case ast.Subscript(_, index) if inner is index:
                return "in an index in"
            case ast.If(test) | ast.While(test) | ast.IfExp(test) if inner is test:
                return "in a condition in"
            case ast.For(_, over) | ast.comprehension(_, over) if inner is over:
                return "in the range of a loop in"
            case ast.Return():
                return "in the result of"
    function = next((node for node in path if isinstance(node, Function)), None)
    statements = [node for node in path if isinstance(node, ast.stmt)]
    if function is None or function is statements[-1]:
        return "in"
    first = function.body[ast.get_docstring(function) is not None].lineno
    lines = (function.end_lineno or first) - first + 1
    third = 3 * max(statements[-1].lineno - first, 0) // lines
    return _THIRDS[third] if lines >= _FEWEST_LINES_FOR_THIRDS else "in"


def _public_name(part: SolutionFile, path: list[ast.AST]) -> str:
    """A helper's name would tell of the reference, so it goes by its caller's."""
    match path[1:]:
        case [ast.ClassDef(name), ast.FunctionDef(method) | ast.AsyncFunctionDef(method), *_] if (
            name in part.functions
        ):
            is_private = method.startswith("_") and not method.endswith("__")
            return name if is_private else f"{name}.{method}"
        case [ast.ClassDef(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name), *_]:
            return name if name in part.functions else _user_of(name, part, path[0])
    return part.name


def _user_of(helper: str, part: SolutionFile, tree: ast.AST) -> str:
    for node in ast.iter_child_nodes(tree):
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if (
            isinstance(node, Function | ast.ClassDef)
            and node.name in part.functions
            and helper in used
        ):
            return node.name
    return part.name
