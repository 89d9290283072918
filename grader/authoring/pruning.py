"""Cuts a catalog down to some of its tests, and what those can reach."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from grader.course.interface import assigned
from grader.sandbox.protocol.statements import names_bound
from grader.submission.reach import Import, Statement, needed, statements_of

# pytest and unittest use these without anything naming them.
_IMPLICIT = re.compile(
    r"pytest_\w+|pytestmark|__\w+__|maxDiff|longMessage"
    r"|(?i:(async)?(setup|teardown)_?(class|method|function|module)?)"
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Scope = ast.Module | ast.ClassDef


def with_only(
    trees: Mapping[str, ast.Module], tests: Collection[tuple[str, str]]
) -> Mapping[str, ast.Module]:
    """Each test is a file and a name in it. The trees are changed."""
    chosen = {part for _, name in tests for part in name.split("::")}
    classes = [n for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef)]
    bases = {ast.unparse(base).rpartition(".")[2] for each in classes for base in each.bases}
    for file, tree in trees.items():
        own = [name.split("::") for where, name in tests if where == file]
        for path, scope in _scopes(tree, []):
            # A test may be inherited from a class, in any file, that no chosen test is named by.
            inherited = chosen if path and path[-1] in bases else set()
            scope.body = [
                node
                for node in scope.body
                if not (isinstance(node, _Function) and _is_a_test(node))
                or [*path, node.name] in own
                or node.name in inherited
            ]
    _keep_what_is_reached(trees, chosen)
    while _drop_unused_members(trees, chosen):
        _keep_what_is_reached(trees, chosen)
    for _, scope in (each for tree in trees.values() for each in _scopes(tree, [])):
        scope.body = scope.body or [ast.Pass()]
    return trees


def _scopes(scope: _Scope, path: list[str]) -> Iterator[tuple[list[str], _Scope]]:
    yield path, scope
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _scopes(node, [*path, node.name])


def _is_a_test(node: _Function) -> bool:
    return node.name.startswith("test") and not _is_decorated(node, "fixture")


def _is_decorated(node: ast.AST, word: str) -> bool:
    return any(word in ast.unparse(each) for each in getattr(node, "decorator_list", ()))


def _keep_what_is_reached(trees: Mapping[str, ast.Module], chosen: set[str]) -> None:
    files = {file: statements_of(tree) for file, tree in trees.items()}
    everything = [statement for statements in files.values() for statement in statements]
    fixtures = {n for s in everything if _is_decorated(s.node, "fixture") for n in s.binds}
    wanted = chosen | {
        name
        for each in everything
        for name in each.binds
        if _IMPLICIT.fullmatch(name) or _is_decorated(each.node, "autouse")
    }
    while True:
        kept = {file: _reached(statements, wanted) for file, statements in files.items()}
        reached = [statement for statements in kept.values() for statement in statements]
        more = {name for statement in reached for name in _from_other_files(statement, fixtures)}
        if any("*" in statement.binds for statement in reached):
            more.update(*(statement.uses for statement in reached))
        if more <= wanted:
            break
        wanted |= more
    for file, tree in trees.items():
        future = [
            n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"
        ]
        tree.body = [*future, *(each.node for each in files[file] if each in kept[file])]


def _reached(statements: list[Statement], wanted: set[str]) -> set[Statement]:
    """With the calls that only set a library up, such as `random.seed(0)`."""
    imported = {name for each in statements if isinstance(each.node, Import) for name in each.binds}
    setting_up = {
        each for each in statements if isinstance(each.node, ast.Expr) and each.uses <= imported
    }
    return setting_up | needed(statements, wanted.union(*(each.uses for each in setting_up)))


def _from_other_files(statement: Statement, fixtures: set[str]) -> Iterator[str]:
    for node in ast.walk(statement.node):
        match node:
            case ast.ImportFrom(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.Attribute(ast.Name(), name):
                yield name
            case ast.Call(ast.Attribute(attr="usefixtures" | "getfixturevalue"), given):
                yield from (str(each.value) for each in given if isinstance(each, ast.Constant))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield from fixtures.intersection(_fixtures_asked_by(node))


def _fixtures_asked_by(function: _Function) -> set[str]:
    if not (function.name.startswith("test") or _is_decorated(function, "fixture")):
        return set()
    names = {each.arg for each in (*function.args.args, *function.args.kwonlyargs)}
    for decorator in function.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [given, *_]):
                if "indirect" not in ast.unparse(decorator):
                    names -= set(re.findall(r"\w+", ast.unparse(given)))
    return names


def _drop_unused_members(trees: Mapping[str, ast.Module], chosen: set[str]) -> bool:
    uses = Counter(word for tree in trees.values() for word in _words(tree))
    dropped = False
    for path, scope in [each for tree in trees.values() for each in _scopes(tree, [])]:
        for node in list(scope.body) if path else ():
            names, own = assigned(node) or names_bound(node), Counter(_words(node))
            is_used = any(n in chosen or _IMPLICIT.fullmatch(n) or uses[n] > own[n] for n in names)
            # The solution may use any member of a class that the tests lend it.
            is_of_tests = re.search("(?i)test", ast.unparse(scope).partition("\n")[0])
            if names and is_of_tests and not (is_used or _is_decorated(node, "autouse")):
                scope.body.remove(node)
                dropped = True
    return dropped


def _words(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(word, ast.Load()) | ast.Attribute(attr=word) | ast.arg(word):
                yield word
