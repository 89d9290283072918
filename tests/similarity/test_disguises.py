"""What leaves a work's fingerprints as they were, and what does not."""

import textwrap

import pytest

from grader.similarity.fingerprints import fingerprints, stub_of
from grader.similarity.works import Code, Task

STUB = stub_of(Task({"s.py": "def f(xs, n):\n    raise NotImplementedError"}))
PLAIN = """
def f(xs, n):
    total = 0
    for x in xs:
        if x > n:
            # inside
            total += x * x
    return total
# after
"""
CLASS = """
class Box:
    def __init__(self):
        self.at = 0
    def step(self):
        self.at += 2
    def read(self):
        self.step()
        return self.at
def f(xs, n):
    return Box().read()
"""


def read(source, **helpers):
    files = {"s.py": source} | {f"{name}.py": text for name, text in helpers.items()}
    return fingerprints(Code(files), STUB)


def hashes(source, **helpers):
    return set(read(source, **helpers).hashes) - STUB.hashes


def of_body(body):
    return hashes("def f(xs, n):\n" + textwrap.indent(body, "    "))


@pytest.mark.parametrize(
    "dead",
    [
        "'A docstring.'",
        "pass",
        "total = total",
        "total += 0",
        "x = x * 1",
        "unused = sorted(xs)[0]",
        "unused: int = 7\nunused += x\ndel unused",
        "seen = []\nseen.append(x)",
        "unused = [k for k in range(3)]",
        "len(xs)",
        "assert True",
        "assert xs is not None",
        "import os",
        "print('here', x, f'{total}')",
        "if []:\n    return 5",
        "k = 7\nif k % 2 == 0 or 1 + 1 == 3 or len('abc') > 5:\n    return 5",
        "if 'a' == 'b' or x != x or x * x < 0:\n    return 5",
        "if n is None and n is not None:\n    return 5",
        "for k in range(5, 5):\n    return k",
        "spare = [0] * 3\nspare[0] = x\nmore = list(xs)\nmore.sort()",
        "import math\nmath.sqrt(4)",
        "try:\n    pass\nexcept Exception as error:\n    print(error)\n    raise error",
        "def twice(a):\n    return a * 2\ntwice(3)",
        "if False:\n    total = 9",
        "if 1 > 2:\n    return 5",
        "if False and x:\n    return 5",
        "if len(xs) < 0:\n    return 5",
        "debug = False\nif debug:\n    print(x)",
        "if x is None:\n    pass",
        "while False:\n    total -= 1",
        "for k in range(0):\n    print(k)",
        "for k in []:\n    print(k)",
        "for k in range(3):\n    pass",
        "try:\n    pass\nexcept Exception:\n    pass",
        "def unused(a):\n    print(a)",
        "def nothing(a):\n    return None\nnothing(x)",
    ],
)
def test_dead_statements_leave_no_trace(dead):
    inside = textwrap.indent(dead, " " * 12).lstrip()
    assert hashes(PLAIN.replace("# inside", inside)) == hashes(PLAIN)


@pytest.mark.parametrize(
    "dead",
    [
        "    print('after the return')",
        "def unused(a):\n    return f(a, 3) + 1",
        "class Unused:\n    def m(self):\n        return 4",
        "def unused(a):\n    return eval(a) + 1",
        "LIMIT = 10 ** 3",
        "print(f([1], 2))",
        "if __name__ == '__main__':\n    open('x').write(f([1], 2))",
    ],
)
def test_what_the_graded_names_do_not_reach_leaves_no_trace(dead):
    assert hashes(PLAIN.replace("# after", dead)) == hashes(PLAIN)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = len(xs)\nreturn a - n", "sum = len(xs)\nreturn (sum\n  - n)"),
        ("return len(xs) * n", "size: int = len(xs)\nanswer = n * size\nreturn answer"),
        ("return 1 if xs < n else 2", "if n <= xs:\n    return 2\nelse:\n    return 1"),
        ("if xs:\n    return n\nreturn 3", "if len(xs) == 0:\n    return 3\nreturn n"),
        (
            "return [x + 1 for x in xs if x != n]",
            "r = list()\nfor y in xs:\n    if y == n:\n        continue\n"
            "    r.append(1 + y)\nreturn r",
        ),
        (
            "for x in xs:\n    print(x)",
            "i = 0\nwhile i < len(xs):\n    print(xs[i])\n    i = i + 1",
        ),
        ("a, b = xs\nreturn a - b", "b = xs[1]\na = xs[0]\nreturn a - b"),
        ("return xs[n] - 4", "def less(a):\n    return a - 4\nreturn less(xs[n])"),
        ("import math as m\nreturn m.sqrt(n)", "from math import sqrt\nreturn sqrt(n)"),
        ("for _ in range(1):\n    return xs[n]", "return xs[n]"),
        ("raise ValueError(f'bad {n}')", "raise ValueError('no good')"),
    ],
)
def test_small_rewrites_leave_no_trace(one, other):
    assert of_body(one) == of_body(other) != set()


@pytest.mark.parametrize(
    ("old", "new"),
    [("x * x", "x * n"), ("x > n", "x == n"), ("total = 0", "total = 1"), ("# inside", "break")],
)
def test_other_code_has_other_fingerprints(old, new):
    assert hashes(PLAIN.replace(old, new)) != hashes(PLAIN)


def test_a_class_may_be_renamed_and_padded():
    padded = CLASS.replace("self.at = 0", "self.at = 0\n        self.spare = 7").replace(
        "    def read", "    def reset(self):\n        self.at = -1\n    def read"
    )
    renamed = padded.replace(".at", ".place").replace("step", "pop").replace("Box", "B")
    assert hashes(renamed) == hashes(CLASS) != hashes(CLASS.replace("+= 2", "+= 3"))


@pytest.mark.parametrize(
    "way",
    [
        "def f(xs, n, how=real):\n    return how(xs, n)",
        "f = real",
        "def f(xs, n):\n    return globals()['real'](xs, n)",
        "TABLE = dict(a=0)\nTABLE['a'] = real\ndef f(xs, n):\n    return TABLE['a'](xs, n)",
        "def f(xs, n):\n    raise NotImplementedError",
    ],
)
def test_code_that_is_reached_in_a_roundabout_way_counts(way):
    assert hashes(PLAIN.replace("def f", "def real") + way) >= hashes(PLAIN)


def test_code_may_move_to_a_helper_file():
    assert hashes("from util import g as f", util=PLAIN.replace("def f", "def g")) == hashes(PLAIN)


@pytest.mark.parametrize("end", ["", "return xs", "print('done')", "if not xs:\n        return 0"])
def test_a_function_that_fails_to_return_its_work_counts(end):
    unfinished = hashes(PLAIN.replace("return total", end))
    assert len(unfinished & hashes(PLAIN)) > 0.7 * len(hashes(PLAIN))


@pytest.mark.parametrize(
    "source",
    [
        "def f(xs, n):\n    count = 0\n    def go(x):\n        nonlocal count\n"
        "        count += x * 3\n    go(n)\n    return count",
        "def f(xs, n):\n    for x in xs:\n        print(x * 3)\n    return sum(xs)",
        "def f(xs, n):\n    return n + 1\nprint(f([], int(input()) * 3))",
        "score = 0\ndef win():\n    global score\n    score += 1\n"
        "input()\nwin()\nif score > 0:\n    print(score * 3)",
    ],
)
def test_what_is_printed_or_kept_in_a_shared_variable_counts(source):
    assert hashes(source) != hashes(source.replace("* 3", "* 4"))


@pytest.mark.parametrize(
    "source",
    [PLAIN, "def f(xs, n, at=0):\n    return at if xs[at] > n else f(xs, n, at + 1)\n"],
    ids=["loop", "recursion"],
)
def test_the_graded_function_may_be_renamed_and_padded(source):
    padding = "import os\nK = 3 * 7\ndef unused(a):\n    return a - 9\nprint(g([1], 2))"
    assert hashes(source.replace("f(", "g(") + padding) == hashes(source)


def test_a_script_may_be_padded():
    script = "n = int(input())\nprint(n * n - 1)\n"
    assert hashes(script + "def unused(a, b):\n    return a - b\nk = n + 2") == hashes(script)


@pytest.mark.parametrize(
    ("old", "new", "left_out"),
    [
        ("in xs:", "in xs", ""),
        ("    return", "     return", ""),
        ("    total = 0", "\u00a0\u00a0\u00a0\u00a0total = 0", ""),
        ("# after", "def unfinished():", ""),
        ("# inside", "y = (1 +", "6"),
        ("# inside", "y = 'open", "6"),
        ("# inside", "what is this?", "6"),
        ("# after", "```", "9"),
    ],
)
def test_a_syntax_error_costs_at_most_its_line(old, new, left_out):
    found = read(PLAIN.replace(old, new))
    assert set(found.hashes) - STUB.hashes == hashes(PLAIN)
    assert found.left_out == (
        left_out and f"s.py: lines with a syntax error were left out: {left_out}."
    )
