import json

import pytest

from grader.course.loading import course_from
from grader.course.notebooks import read_cells, script_of
from grader.course.solution_markers import without_solutions
from grader.course.stub import starting_files
from grader.errors import CourseError, NotebookError
from tests.support.notebooks import PIXEL, code, notebook, shown, text


def run(*cells):
    script, names = script_of(read_cells(notebook(*cells))), {}
    exec(script.code, names)
    return (
        names.get("x"),
        [number for number, _ in script.set_aside],
        [c.number for c in script.broken],
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["%matplotlib inline\nx = 1", "!echo it's\n!ls (\nlen?"], (1, [1, 2, 2, 2], [])),
        (
            ["%%time\nx = 1", "%%capture\n%%time\nx += 1", "%%bash\nx=5", "%%timeit\nx = 9"],
            (2, [3, 4], []),
        ),
        (["%time x = 3", "x = %time x + 1"], (4, [], [])),
        (["x = (7\n% 4\n!= 0)"], (True, [], [])),
        (["x = '''\n%d\n!a'''"], ("\n%d\n!a", [], [])),
        (
            ["for x in [1]:\n    !echo {x}", "pip install \\\n  numpy", "files = !ls"],
            (1, [1, 2, 3], []),
        ),
        (["  x = 1\n  x += 1"], (2, [], [])),
        (["x = 1", "x = 2\ndef f(:", text("x = 3"), "return x", "\0"], (1, [], [2, 4, 5])),
        (["x = 1", "from __future__ import annotations\ndef f(a: Unknown): pass"], (1, [], [])),
        (
            [
                "K = 1",
                "from __future__ import (\n annotations)  # new\nglobal K; x = K\ndef f(a: Unknown): pass",
            ],
            (1, [], []),
        ),
        (["x = await f()\nx = 2"], (2, [1], [])),
        (["x = 1\r\n%who\rx = 2"], (2, [1], [])),
    ],
)
def test_only_python_is_kept(cells, expected):
    assert run(*cells) == expected


def test_each_line_knows_its_cell():
    script = script_of(read_cells(notebook("a = 1\nb = 2", text("-"), "%%time\n!ls\nc = 3")))
    lines = script.code.decode().split("\n")
    places = [script.cells.place(lines.index(line) + 1) for line in ("a = 1", "b = 2", "c = 3")]
    assert places == [(1, 1), (1, 2), (3, 3)]


def test_an_old_notebook_is_read():
    cell = {
        "cell_type": "code",
        "input": ["x = 1"],
        "outputs": [],
        "language": "python",
        "metadata": {},
    }
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    assert read_cells(json.dumps(old).encode())[0].source == "x = 1"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (notebook("x = 1")[:-9], "is damaged"),
        (b"[1]", "is damaged"),
        pytest.param(notebook(*["1"] * 10_001), "more than 10,000 cells", id="many"),
        (b"\xff", "is damaged"),
        (notebook("x").replace(b'["x"]', b"7"), "is damaged"),
        (
            notebook().replace(b'"metadata": {}', b'"metadata": {"kernelspec": {"language": "R"}}'),
            "written in R",
        ),
    ],
)
def test_a_broken_notebook_is_named(content, words):
    with pytest.raises(NotebookError, match=words):
        read_cells(content)


HERE = "# YOUR CODE HERE\nraise NotImplementedError()"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            [
                "a = 1\n### BEGIN SOLUTION\nb = 42\n### END SOLUTION",
                "assert b\n### BEGIN HIDDEN TESTS\nassert b == 42\n### END HIDDEN TESTS",
                code("c = 42", nbgrader={"solution": True}),
                text("It is 42.", nbgrader={"solution": True}),
                text("Why?\n=== BEGIN MARK SCHEME ===\n42\n=== END MARK SCHEME ==="),
            ],
            [f"a = 1\n{HERE}", "assert b", HERE, "*Your answer here.*", "Why?"],
        ),
        (
            [
                text("# ASSIGNMENT CONFIG\nseed: 42", "raw"),
                text("# BEGIN QUESTION\nname: q1", "raw"),
                text("Find a."),
                text("# BEGIN SOLUTION", "raw"),
                "a = 42 # SOLUTION\nb = 42 # SOLUTION NO PROMPT\nseed(42) # SEED",
                '# BEGIN SOLUTION NO PROMPT\nc = 42\n# END SOLUTION\n""" # BEGIN PROMPT\nc = ...\n"""; # END PROMPT',
                "d = f(1, # SOLUTION (do not round)\n      42)",
                text("It is 42."),
                text("# END SOLUTION", "raw"),
                text("# BEGIN TESTS", "raw"),
                "assert a == 42",
                text("# END TESTS", "raw"),
                text("# END QUESTION", "raw"),
                "# HIDDEN\nassert b == 42",
                "# BEGIN HIDDEN TESTS",
                code("assert c == 42", nbgrader=None),
                text("# END HIDDEN TESTS", "raw"),
                code("# BEGIN TESTS\nassert d == 42\n# END TESTS", nbgrader=None),
                text("**SOLUTION:** It is\n42."),
            ],
            [
                "Find a.",
                "a = ...",
                "c = ...",
                "d = ...",
                "*Your answer here.*",
                "",
                "*Your answer here.*",
            ],
        ),
    ],
    ids=["nbgrader", "Otter"],
)
def test_markers_take_the_solutions_out(cells, expected):
    assert [cell.source for cell in without_solutions(read_cells(notebook(*cells)))] == expected


def module_of(*cells):
    files = {
        "module.toml": b'title = "M"\nfile = "hw.py"',
        "python/hw.ipynb": notebook(*cells),
        "test_hw.py": b"from hw import f, answer\ndef test_it(): pass",
    }
    return course_from({f"reference/m/{name}": each for name, each in files.items()}).modules["m"]


@pytest.mark.parametrize(
    "cells",
    [
        [text("It is 42."), "def f(): return 42", code("answer = 42", shown(image_png=PIXEL))],
        [code("def f():\n    return 42 # SOLUTION\nanswer = f()", shown(text_plain="42"))],
    ],
    ids=["without markers", "with them"],
)
def test_the_students_notebook_is_valid_and_holds_no_answer(cells):
    import nbformat

    content = starting_files(module_of(*cells))["hw.ipynb"]
    nbformat.validate(nbformat.reads(content.decode(), 4))
    assert b"def f" in content and b"42" not in content and b"png" not in content


@pytest.mark.parametrize(
    "source",
    ["### BEGIN SOLUTION\nx = 1", "x = 1\n### END SOLUTION", "x = 1 ### BEGIN SOLUTION"],
)
def test_a_marker_out_of_place_is_refused_with_its_cell(source):
    with pytest.raises(CourseError, match=r"hw\.ipynb has .*cell 2"):
        module_of("def f(): pass", source)
