"""The stub: the file that a student starts from."""

import ast

from grader.course.interface import assigned
from grader.course.model import Module
from grader.course.top_level import Definition


def stub(module: Module) -> bytes:
    """The reference's imports, signatures and docstrings, with bodies that raise."""
    tree = ast.parse(module.reference)
    listed = module.manifest.functions
    kept = [node for node in tree.body if not _names(node).isdisjoint(listed)]
    # What a signature names, such as a default or a base class, has to be there too.
    for node in kept:
        if isinstance(node, Definition):
            _hollow(node)
        used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        kept += [other for other in tree.body if _names(other) & used and other not in kept]
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    head = ["\n".join(map(_source, nodes)) for nodes in (_docstring(tree), imports) if nodes]
    parts = ["\n\n".join(head), *(_source(node) for node in tree.body if node in kept)]
    return ("\n\n\n".join(filter(None, parts)) + "\n").encode()


def _names(node: ast.stmt) -> set[str]:
    return {node.name} if isinstance(node, Definition) else set(assigned(node))


def _source(node: ast.stmt) -> str:
    return ast.unparse(ast.Module([node], []))


def _docstring(node: ast.Module | Definition) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _hollow(node: Definition) -> ast.stmt:
    if not isinstance(node, ast.ClassDef):
        node.body = _docstring(node) + ast.parse("raise NotImplementedError").body
        return node
    members = [
        _hollow(member) if isinstance(member, Definition) else member
        for member in node.body
        if any(name[0] != "_" or name.endswith("__") for name in _names(member))
    ]
    node.body = (_docstring(node) + members) or [ast.Pass()]
    return node
