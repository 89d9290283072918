"""Tells a pandas query that only reads columns from one that could reach the catalog's objects."""

import ast

# pandas rewrites `@name`, a variable of the caller's, to a name that starts so.
_VARIABLE = "__pd_eval_local_"
_ATTRIBUTES = frozenset(
    "str dt isna notna isnull notnull isin between startswith endswith contains len lower upper "
    "strip year month day hour dayofweek abs round mean median min max sum std quantile".split()
)


def is_plain_query(code: str, has_columns: bool) -> bool:
    """`code` is the query as pandas rewrites it. Without columns, any name is the caller's."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:
        # pandas runs none of it, and has its own message.
        return True
    names = (node.id for node in nodes if type(node) is ast.Name)
    attributes = {node.attr for node in nodes if type(node) is ast.Attribute}
    return attributes <= _ATTRIBUTES and all(
        has_columns and not name.startswith(_VARIABLE) for name in names
    )
