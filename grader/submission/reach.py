"""Finds the statements of a file that its graded functions need.

A statement at the top level is needed if it binds a name that they use, or changes the object
behind one. This decides only what can cost points. The others still run, so an effect that is
missed here is not lost.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from grader.course.top_level import Definition, is_main_guard
from grader.sandbox.protocol.statements import annotation_of, names_bound, top_level
from grader.submission.trees import children, statements_in, walk

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = _Function | _Comprehension | ast.ClassDef
Import = ast.Import | ast.ImportFrom
# A logger that graded code uses is not changed by these.
_LOGGING = ("debug", "info", "warning", "error", "exception", "critical")


@dataclass
class Names:
    """What a piece of code does with its file's global names."""

    uses: set[str] = field(default_factory=set)
    assigns: set[str] = field(default_factory=set)
    """The names that it binds, or whose attributes or items it sets."""
    calls_methods_of: set[str] = field(default_factory=set)
    """For their effect alone, as in `table.append(1)` or `@table.register`."""


@dataclass(eq=False)
class Statement:
    index: int
    node: ast.stmt
    """The statement, without the body of a main guard."""
    binds: set[str] = field(default_factory=set)
    at_import: Names = field(default_factory=Names)
    when_called: Names = field(default_factory=Names)

    @property
    def uses(self) -> set[str]:
        return self.at_import.uses | self.when_called.uses


def statements_of(tree: ast.Module) -> list[Statement]:
    """Those that do something when the file is imported."""
    statements = []
    imports: set[str] = set()
    for index, node in enumerate(top_level(tree)):
        match node:
            case ast.ImportFrom("__future__") | ast.Expr(ast.Constant()):
                continue
            case ast.If(test, _, otherwise) if is_main_guard(node):
                if not otherwise:
                    continue
                node = ast.copy_location(ast.If(test, [], otherwise), node)
        statements.append(_read(Statement(index, node), imports))
        if isinstance(node, Import):
            imports.add(ast.dump(node))
    return statements


def needed(statements: list[Statement], entry_points: Collection[str]) -> set[Statement]:
    binders: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        for name in statement.binds:
            binders[name].append(statement)
    imported = {n for node in statements_in(s.node for s in statements) for n in _imported(node)}
    names: set[str] = set()
    found: set[Statement] = set()

    def need(wanted: Iterable[str]) -> None:
        for name in (waiting := list(wanted)):
            if name not in names:
                names.add(name)
                is_known = name in binders or hasattr(builtins, name)
                for statement in set(binders.get(name if is_known else "*", ())) - found:
                    found.add(statement)
                    waiting += statement.uses

    def changes_what_is_needed(code: Names) -> bool:
        return bool(names & (code.assigns | (code.calls_methods_of - imported)))

    need(entry_points)
    # A demo that calls a graded function is not needed, even if that function fills a cache.
    others = [statement for statement in statements if statement not in found]
    while True:
        setters = _with_callers(
            others, [s for s in others if changes_what_is_needed(s.when_called)]
        )
        more = {
            statement
            for statement in others
            if changes_what_is_needed(statement.at_import) or statement.at_import.uses & setters
        } - found
        if not more:
            return found
        found |= more
        need(name for statement in more for name in statement.uses)


def _with_callers(statements: list[Statement], called: list[Statement]) -> set[str]:
    """The names of these functions, and of those that call them."""
    names = {name for statement in called for name in statement.binds}
    while more := {n for s in statements if s.when_called.uses & names for n in s.binds} - names:
        names |= more
    return names


def uncalled_methods(statements: list[ast.stmt], listed: Collection[str]) -> set[ast.AST]:
    """The methods that these statements never name. Tests may call any of a `listed` class."""
    classes = [s for s in statements if isinstance(s, ast.ClassDef) and s.name not in listed]
    if not classes:
        return set()
    named = {
        node.attr if isinstance(node, ast.Attribute) else node.id
        for statement in statements
        for node in walk(statement)
        if isinstance(node, ast.Name | ast.Attribute)
    }
    return {
        method
        for statement in classes
        for method in statement.body
        if isinstance(method, ast.FunctionDef) and method.name not in named
        if not method.name.startswith("__")
    }


def _read(statement: Statement, imports: set[str]) -> Statement:
    """`imports` are those above it. To repeat one within a block changes nothing."""
    # Each node comes with the local names around it, and whether it is in a function or a class.
    waiting: list[tuple[ast.AST, frozenset[str], bool, bool]]
    waiting = [(statement.node, frozenset(), False, False)]
    while waiting:
        node, local, in_function, in_class = waiting.pop()
        if isinstance(node, Import) and node is not statement.node and ast.dump(node) in imports:
            continue
        code = statement.when_called if in_function else statement.at_import
        # Half of all nodes are these two, which hold no others.
        if isinstance(node, ast.Constant):
            continue
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            code.uses.update(() if node.id in local else [node.id])
            continue
        if not isinstance(node, ast.arg) and (bound := set(names_bound(node)) - local):
            if in_function:
                code.assigns |= bound
            elif not in_class:
                statement.binds |= bound
        match node:
            case ast.AugAssign(ast.Name(name)) if name not in local:
                code.uses.add(name)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                code.assigns |= owner(node) - local
            case ast.Expr(ast.Call(ast.Attribute() as method)) if method.attr not in _LOGGING:
                code.calls_methods_of |= owner(method) - local
        for decorator in node.decorator_list if isinstance(node, Definition) else ():
            if isinstance(called := getattr(decorator, "func", decorator), ast.Attribute):
                code.calls_methods_of |= owner(called) - local
        inner: list[ast.AST] = []
        if isinstance(node, _Function):
            inner += node.body if isinstance(node.body, list) else [node.body]
            scope = _in_scope([node.args, *inner])
            own = (local | _locals(scope)) - _globals(scope)
            waiting += [(child, own, True, False) for child in inner]
        elif isinstance(node, _Comprehension):
            waiting.append((node.generators[0].iter, local, in_function, in_class))
            local |= _locals(_in_scope(each.target for each in node.generators))
        # The import does not need these: the guest quotes one whose package is missing.
        if hint := annotation_of(node):
            inner.append(hint)
            waiting.append((hint, local, True, False))
        in_class = in_class or isinstance(node, ast.ClassDef)
        outer = set(children(node)).difference(inner)
        waiting += [(child, local, in_function, in_class) for child in outer]
    return statement


def _in_scope(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    for node in (found := list(nodes)):
        if not isinstance(node, _Scope):
            found += children(node)
    return found


def _locals(scope: list[ast.AST]) -> set[str]:
    return {name for node in scope for name in names_bound(node)}


def _globals(scope: list[ast.AST]) -> set[str]:
    return {name for node in scope if isinstance(node, ast.Global) for name in node.names}


def owner(node: ast.expr) -> set[str]:
    """`a`, for `a.b[c].d`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _imported(node: ast.AST) -> list[str]:
    return names_bound(node) if isinstance(node, Import) else []
