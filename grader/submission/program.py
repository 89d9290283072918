"""Reads a student's file and the helpers that it imports, under one limit of time and memory."""

import ast
import contextlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from grader.course.top_level import Definition
from grader.errors import InvalidSubmissionError
from grader.sandbox.protocol.statements import names_bound
from grader.submission import static_analysis
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.reach import (
    Import,
    Statement,
    needed,
    owner,
    statements_of,
    uncalled_methods,
)
from grader.submission.static_analysis import Violation
from grader.submission.syntax import parse, too_costly
from grader.submission.trees import walk
from grader.submission.uploads import MAX_SOURCE_BYTES, File

MAX_CODE_BYTES = 2 * MAX_SOURCE_BYTES

Helpers = dict[str, list[File]]
"""The files that could be imported under each name."""


@dataclass(frozen=True)
class Part:
    """One file of a program. Statements are numbered as `protocol.statements` does."""

    file: File
    optional: tuple[int, ...] = ()
    """The statements that may fail at no cost."""
    demo: tuple[int, ...] = ()
    """Those of them that can be left out, since they define nothing that is used."""
    violations: frozenset[Violation] = frozenset()
    excused: frozenset[Violation] = frozenset()
    """Forbidden names that the graded functions do not reach."""


@dataclass
class Program:
    parts: dict[str, Part] = field(default_factory=dict)
    """By import name, with the main file first."""
    aliases: dict[str, str] = field(default_factory=dict)


def read_solution(
    graded: Mapping[str, Collection[str]], main: File, helpers: Helpers, forbidden: Collection[str]
) -> Program:
    """`graded` has the names in each file: first `main`, and then any that are among `helpers`."""
    return _within_limits(partial(_solution, graded, forbidden), next(iter(graded)), main, helpers)


def read_tests(names: Sequence[str], main: File, helpers: Helpers) -> Program:
    """`names` are those of the test files: first `main`, and then any that are among `helpers`."""
    return _within_limits(partial(_tests, names), names[0], main, helpers)


def check_syntax(file: File) -> None:
    _within_limits(_syntax, "", file, {})


def _within_limits(
    read: Callable[["_Reader"], Program], name: str, main: File, helpers: Helpers
) -> Program:
    files = [main, *(file for versions in helpers.values() for file in versions)]
    mebibytes = min(sum(len(file.content) for file in files), MAX_CODE_BYTES) / 2**20
    limit = Limit(0.5 + 15 * mebibytes, 128 + 768 * mebibytes)
    try:
        return limited(limit, read, _Reader(name, main, helpers))
    except TooCostlyError as error:
        problem = f"{main.name}, or a helper of it, takes too much time or memory to compile."
        with contextlib.suppress(TooCostlyError):
            raise limited(limit, too_costly, files, problem) from error
        raise InvalidSubmissionError(problem) from error


class _Reader:
    """Follows imports from the main file, and parses each helper when it is first met."""

    def __init__(self, name: str, main: File, helpers: Helpers) -> None:
        self.main = name
        self.files = {name: main}
        self.aliases: dict[str, str] = {}
        self._helpers = helpers
        self._package = name if main.path.name == "__init__.py" else name.rpartition(".")[0]

    def imported_by(self, name: str, statements: Iterable[ast.stmt]) -> list[str]:
        within = name if self.files[name].path.name == "__init__.py" else name.rpartition(".")[0]
        found: list[str] = []
        for imported in sorted(static_analysis.imports(statements, within)):
            beside = f"{self._package}.{imported}".lstrip(".")
            found += filter(self.take, _with_parents(imported) + _with_parents(beside))
            if self._package and beside in self._helpers:
                first = imported.partition(".")[0]
                self.aliases[first] = f"{self._package}.{first}"
        return list(dict.fromkeys(found))

    def take(self, name: str) -> bool:
        """Add the helper of this name to the program. False if there is none."""
        if name in self._helpers and name not in self.files:
            self.files[name] = only_one(self._helpers[name], f"{name.rpartition('.')[2]}.py")
            if sum(len(file.content) for file in self.files.values()) > MAX_CODE_BYTES:
                raise InvalidSubmissionError(
                    f"{self.files[self.main].name} and its helpers are larger than "
                    f"{MAX_CODE_BYTES >> 20} MiB together."
                )
        return name in self._helpers

    def add_the_rest(self, statements: dict[str, list[Statement]]) -> None:
        """Read the helpers that nothing needs. If one is broken, only its import will fail."""
        for name in (waiting := list(self.files)):
            if name not in statements:
                statements[name] = []
                with contextlib.suppress(InvalidSubmissionError):
                    statements[name] = statements_of(parse(self.files[name], compiles=False))
            known = set(self.files)
            imported = self.imported_by(name, (statement.node for statement in statements[name]))
            waiting += [each for each in imported if each not in known]


def only_one(candidates: list[File], name: str) -> File:
    if len({file.content for file in candidates}) > 1:
        listed = " and ".join(file.name for file in candidates[:5])
        message = f"{listed} could each be {name}, and they differ. Send only one."
        raise InvalidSubmissionError(message)
    return min(candidates, key=lambda file: file.path.name != name)


def _syntax(reader: _Reader) -> Program:
    parse(reader.files[reader.main])
    return Program()


def _solution(
    graded: Mapping[str, Collection[str]], forbidden: Collection[str], reader: _Reader
) -> Program:
    main = reader.files[reader.main]
    if not (tree := parse(main)).body and len(graded) == 1:
        wanted = " and ".join(graded[reader.main])
        raise InvalidSubmissionError(f"{main.name} is empty. It must define {wanted}.")
    statements = {reader.main: statements_of(tree)}
    entry_points = {name: set(functions) for name, functions in graded.items()}
    reached: dict[str, set[Statement]] = {}
    for name in (waiting := list(graded)):
        if name not in statements:
            reader.take(name)
            statements[name] = statements_of(parse(reader.files[name]))
        reached[name] = needed(statements[name], entry_points[name])
        if helpers := reader.imported_by(name, (each.node for each in reached[name])):
            words = _taken_from_helpers(reader, name, reached[name])
            for helper in helpers:
                if helper not in entry_points or not words <= entry_points[helper]:
                    entry_points.setdefault(helper, set()).update(words)
                    waiting.append(helper)
    reader.add_the_rest(statements)
    everything = [statement.node for each in reached.values() for statement in each]
    listed = {name for functions in graded.values() for name in functions}
    idle = uncalled_methods(everything, listed) if forbidden else set()
    parts = {}
    for name, file in reader.files.items():
        own = reached.get(name, set())
        may_fail = _imports_for_later(reader, name, own)
        parts[name] = _part(file, statements[name], own, may_fail, forbidden, idle)
    return Program(parts, reader.aliases)


def _taken_from_helpers(reader: _Reader, name: str, reached: set[Statement]) -> set[str]:
    """The names by which these statements can take something from a helper."""
    nodes = [node for statement in reached for node in walk(statement.node)]
    imports = [n for n in nodes if isinstance(n, Import) and reader.imported_by(name, [n])]
    bound = {each for node in imports for each in names_bound(node)}
    words = {alias.name for node in imports for alias in node.names}
    words |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and owner(n) & bound}
    return words.union(*(statement.uses for statement in reached if "*" in bound))


def _imports_for_later(reader: _Reader, name: str, reached: set[Statement]) -> set[Statement]:
    """Imports of other people's packages that only a call can need, as one that plots may not."""
    needed_now = {used for statement in reached for used in statement.at_import.uses}
    ours = {"numpy", "_lib", "python", "", reader.main.partition(".")[0]}
    return {
        statement
        for statement in reached
        if isinstance(statement.node, Import) and statement.binds.isdisjoint(needed_now)
        if ours.isdisjoint(n.partition(".")[0] for n in static_analysis.imports([statement.node]))
        if not reader.imported_by(name, [statement.node])
    }


def _part(
    file: File,
    statements: list[Statement],
    reached: set[Statement],
    may_fail: set[Statement],
    forbidden: Collection[str],
    idle: set[ast.AST],
) -> Part:
    def violations(among: list[Statement], left_out: Collection[ast.AST]) -> frozenset[Violation]:
        nodes = [statement.node for statement in among]
        return frozenset(static_analysis.violations(nodes, forbidden, file.path.name, left_out))

    unneeded = [statement for statement in statements if statement not in reached]
    anywhere = violations(statements, ())
    counted = anywhere and violations([s for s in statements if s in reached], idle)
    return Part(
        file,
        optional=tuple(sorted(statement.index for statement in (*unneeded, *may_fail))),
        demo=tuple(statement.index for statement in unneeded if not _defines(statement)),
        violations=counted,
        excused=anywhere - counted,
    )


def _tests(names: Sequence[str], reader: _Reader) -> Program:
    """Any statement may fail, which costs only the tests that need it."""
    for name in (*names, "conftest"):
        reader.take(name)
    statements = {name: statements_of(parse(reader.files[name])) for name in names}
    reader.add_the_rest(statements)
    parts = {name: _test_part(file, statements[name]) for name, file in reader.files.items()}
    if "conftest" in parts and not statements["conftest"]:
        parse(parts["conftest"].file)
    return Program(parts)


def _test_part(file: File, statements: list[Statement]) -> Part:
    defined = {name for s in statements if isinstance(s.node, Definition) for name in s.binds}
    reached = needed(statements, defined)
    runs_by_hand = [s.index for s in statements if s not in reached and _runs_tests(s.node)]
    return Part(file, tuple(statement.index for statement in statements), tuple(runs_by_hand))


def _runs_tests(statement: ast.stmt) -> bool:
    """pytest runs the tests. A statement that runs them too, or asks for input, must not."""
    runs = False
    for node in walk(statement):
        match node:
            case ast.FunctionDef() | ast.ClassDef() | ast.Lambda():
                return False
            case ast.Call(ast.Name("main" | "input") | ast.Attribute(attr="main")):
                runs = True
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
                runs |= name.startswith("test")
    return runs


def _defines(statement: Statement) -> bool:
    return isinstance(statement.node, Definition | Import)


def _with_parents(name: str) -> list[str]:
    parts = name.split(".")[:20]
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]
