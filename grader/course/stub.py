"""Stubs: the files that a student starts from."""

import ast
from collections.abc import Callable, Iterable
from functools import partial

from grader.course.interface import assigned
from grader.course.model import Course, Module, SolutionFile
from grader.course.notebooks import Cell, as_notebook, read_cells, script_of
from grader.course.solution_markers import without_solutions
from grader.course.top_level import Definition
from grader.parsing import syntax_tree


def stub(module: Module) -> bytes:
    """That of the module's main file."""
    return stubs(module)[module.manifest.file]


def stubs(module: Module) -> dict[str, bytes]:
    """Each as Python, even if the reference is a notebook."""
    if module.is_in_a_kit:
        return module.references
    return {
        part.file: script_of(_cells(part)).code if part.notebook else _hollowed(part)
        for part in module.parts
    }


def starting_files(module: Module) -> dict[str, bytes]:
    """The stubs as students get them, and the given code."""
    if module.is_in_a_kit:
        return {p.own_file: p.notebook or p.reference for p in module.parts} | module.given
    stubs = {
        p.own_file: as_notebook(_cells(p)) if p.notebook else _hollowed(p) for p in module.parts
    }
    return stubs | module.given


def files_for_students(course: Course, module: Module) -> dict[str, Callable[[], Iterable[bytes]]]:
    """The starting files and the public data, each with what reads it."""
    code = {name: [content].copy for name, content in starting_files(module).items()}
    data = {name: partial(course.pieces, file) for name, file in module.public_data.items()}
    return {**code, **data}


def _cells(part: SolutionFile) -> list[Cell]:
    """Without markers, any cell could hold an answer, so none is kept."""
    marked = without_solutions(read_cells(part.notebook))
    return marked or [Cell("code", _hollowed(part).decode().strip())]


def _hollowed(part: SolutionFile) -> bytes:
    """The reference's imports, signatures and docstrings, with bodies that raise."""
    tree = syntax_tree(part.reference)
    listed = part.functions
    kept = [node for node in tree.body if not _names(node).isdisjoint(listed)]
    # What a signature names, such as a default or a base class, has to be there too.
    for node in kept:
        if isinstance(node, Definition):
            _hollow(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and _is_an_answer(node, part):
            node.value = ast.Constant(...)
        used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        kept += [other for other in tree.body if _names(other) & used and other not in kept]
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    head = ["\n".join(map(_source, nodes)) for nodes in (_docstring(tree), imports) if nodes]
    parts = ["\n\n".join(head), *(_source(node) for node in tree.body if node in kept)]
    return ("\n\n\n".join(filter(None, parts)) + "\n").encode()


def _is_an_answer(node: ast.Assign | ast.AnnAssign, part: SolutionFile) -> bool:
    """Beside functions in a file, a variable is a constant that they are to use."""
    is_asked_for = not _names(node).isdisjoint(part.functions)
    has_only_variables = bool(part.notebook) or not part.interface.definitions
    return is_asked_for and (has_only_variables or isinstance(node.value, ast.Lambda))


def _names(node: ast.stmt) -> set[str]:
    return {node.name} if isinstance(node, Definition) else set(assigned(node))


def _source(node: ast.stmt) -> str:
    return ast.unparse(ast.Module([node], []))


def _docstring(node: ast.Module | Definition) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _hollow(node: Definition) -> ast.stmt:
    if not isinstance(node, ast.ClassDef):
        node.body = _docstring(node) + syntax_tree("raise NotImplementedError").body
        return node
    members = [
        _hollow(member) if isinstance(member, Definition) else member
        for member in node.body
        if any(name[0] != "_" or name.endswith("__") for name in _names(member))
    ]
    node.body = (_docstring(node) + members) or [ast.Pass()]
    return node
