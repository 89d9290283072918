"""Witnesses that may tell one group's mistake in other programs. Only a run shows which do."""

import ast
from collections.abc import Collection, Iterator

from grader.course.manifests import Witness
from grader.course.model import Module
from grader.grading.report import TestResult
from grader.grading.results import size_of
from grader.sandbox.host.outcomes import Verdict

_MOST_CALLS = 3
_MOST_CONTROLS = 3

# It runs on the course's side, so a student's answer goes into it only as a quoted string.
_CHECK = """
import ast, numpy, pytest

def answer(lines):
    *set_up, call = ast.parse(lines).body
    exec(ast.unparse(ast.Module(set_up, [])), names := {{}})
    return eval(ast.unparse(call), names)

def gives(lines, wrong):
    try:
        found = answer(lines)
    except Exception as error:
        return wrong == "raises " + type(error).__name__
    try:
        written = ast.parse(wrong, mode="eval").body
        if wrong.startswith("np.array("):
            return found == pytest.approx(numpy.array(ast.literal_eval(written.args[0])))
        value = ast.literal_eval(written)
        close = pytest.approx(value) if type(value) is float else value
        return type(found) is type(value) and found == close
    except Exception:
        return False

if all([
{calls}
]):
    try:
        answer({evidence[code]!r})
        raise AssertionError("The last call does not give what it should.")
    except Exception as error:
        error.evidence = {evidence!r}
        raise
"""


def candidates(
    module: Module, failed: list[TestResult], passed: Collection[str]
) -> Iterator[Witness]:
    """The most telling first: the same wrong answers, and then the catalog's own symptoms."""
    callable_tests = _without_arguments(module)
    controls = [f"{test}()" for test in callable_tests if test in passed][:_MOST_CONTROLS]
    control = ", ".join(controls) or None
    answered = [test for test in failed if test.verdict == Verdict.FAILED]
    answered.sort(key=lambda test: size_of(test.code))
    calls = list({t.code: t for t in answered if t.code and (t.raised or t.actual)}.values())
    if calls:
        yield Witness(_same_answers(calls[:_MOST_CALLS]), control)
    if calls[1:]:
        yield Witness(_same_answers(calls[:1]), control)
    for test in [t for t in answered if t.name in callable_tests and t.symptoms][:1]:
        yield Witness(f"{test.name}()", control, shows=frozenset(test.symptoms[:1]))


def _same_answers(calls: list[TestResult]) -> str:
    rows = [(t.code, f"raises {t.raised}" if t.raised else t.actual) for t in calls]
    first = calls[0]
    script = _CHECK.format(
        calls="\n".join(f"    gives({lines!r}, {wrong!r})," for lines, wrong in rows),
        evidence={"code": first.code, "expected": first.expected, "actual": first.actual},
    )
    quoted = script.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return f'exec("""{quoted}""", {{}})'


def _without_arguments(module: Module) -> list[str]:
    """The tests of the main file that a witness can call."""
    tree = ast.parse(module.catalog_files.get(module.test_files[0], b""))
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.FunctionDef) and not (node.args.args or node.decorator_list)
    ]
