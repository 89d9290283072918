import ast

from grader.course.interface import nodes_of
from tests.support.paths import ROOT


def test_they_are_those_of_a_walk_in_its_order():
    odd = "global a\nb = {**c, 1: 2}\ndef f(*, d, e=1): return lambda: (yield)\n"
    tree = ast.parse((ROOT / "grader/course/catalog_source.py").read_text() + odd)
    walked = [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]
    assert nodes_of(tree) == walked[1:]
