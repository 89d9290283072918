import ast

import pytest

from grader.mutation.small_edits import small_edits
from tests.support.courses import QR


def edited(source, unneeded=(), called=(), lines=(), at_most=10_000):
    code, edits = small_edits(source, unneeded, set(called), set(lines), at_most)
    return [(edit.line, ast.dump(ast.parse(edit.applied_to(code)))) for edit in edits]


@pytest.mark.parametrize(
    ("wrong", "right", "line"),
    [
        ("return 'é' < a < b", "return 'é' < a <= b", 2),
        ("return (a\n  + b) * 2", "return (a - b) * 2", 3),
        ("a = b", "a += b", 2),
        ("return a", "return b", 2),
        ("return lenn(a)", "return len(a)", 2),
        ("a.append(b)", "a.extend(b)", 2),
        ("print(a)", "return a", 2),
        ("f(b, a)", "return f(b, a)", 2),
        ("a.lower()", "a = a.lower()", 2),
        ("return range(len(a))", "return range(len(a) - 1)", 2),
        ("return a[1]", "return a[0]", 2),
        ("return a and b and 3", "return a and 3", 2),
        ("a.sort()\n return a", "pass\n return a", 2),
        ("for x in a:\n  b += x\n  return b", "for x in a:\n  b += x\n return b", 4),
    ],
)
def test_a_common_slip_has_its_edit(wrong, right, line):
    mended = ast.dump(ast.parse(f"def f(a, b):\n {right}"))
    assert (line, mended) in edited(f"def f(a, b):\n {wrong}".encode())


@pytest.mark.parametrize("start", ["# coding: latin-1\r\n", "#!python\r# coding: cp1252\r\f"])
def test_any_encoding_and_line_ending_is_edited_in_place(start):
    source = f"{start}def f(a):\r\n return 'é' < a".encode("latin-1")
    mended = ast.dump(ast.parse("def f(a): return 'é' <= a"))
    assert mended in [tree for _, tree in edited(source)]


def test_the_likeliest_come_first_and_a_demo_gets_none():
    source = b"def f(a): return a < 1\ndef g(a): return a < 1\ndef h(a): return g(a)\nprint(1 < 2)"
    assert {line for line, _ in edited(source, [3], ["h"], at_most=8)} == {2, 3}
    assert [line for line, _ in edited(source, [3], lines=[2], at_most=3)] == [2, 2, 2]
    assert {line for line, _ in edited(source, [3])} == {1, 2, 3}


def test_every_edit_of_real_code_parses():
    assert len(edited(QR.reference, at_most=300)) == 300
