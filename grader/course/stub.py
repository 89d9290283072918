import ast

from grader.course.model import Module


def stub(module: Module) -> bytes:
    """The reference's imports, signatures and docstrings, with bodies that raise."""
    tree = ast.parse(module.reference)
    tree.body = [
        *_docstring(tree),
        *(node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)),
        *(
            _hollow(node)
            for node in tree.body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
            and node.name in module.manifest.functions
        ),
    ]
    return f"{ast.unparse(tree)}\n".encode()


def _docstring(node: ast.Module | ast.FunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _hollow(node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
    members = node.body if isinstance(node, ast.ClassDef) else []
    methods = [_hollow(member) for member in members if isinstance(member, ast.FunctionDef)]
    node.body = _docstring(node) + (methods or ast.parse("raise NotImplementedError").body)
    return node
