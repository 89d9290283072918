import ast

from grader.submission.trees import statements_in, walk

TREE = ast.parse("""
async def f(a, /, *b: int, c=-1):
    async with x as y:
        async for i in {**d, 1: [j for j in k if 0 < j <= 2 and j]}: import a
        else: import b
    try: import c
    except* E: import d
    else: import e
    finally: import f
    match a:
        case [1, *rest] if rest: import g
class C:
    while f"{x!r:{w}}":
        if x: x += lambda: x[1:]
        else: import h
""")


def test_a_walk_leaves_out_only_contexts_and_operators():
    markers = ast.expr_context | ast.operator | ast.unaryop | ast.boolop | ast.cmpop
    assert walk(TREE) == [node for node in ast.walk(TREE) if not isinstance(node, markers)]


def test_every_statement_is_found():
    wanted = ast.stmt | ast.excepthandler | ast.match_case
    assert {*statements_in(TREE.body)} == {n for n in ast.walk(TREE) if isinstance(n, wanted)}
