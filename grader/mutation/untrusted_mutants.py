"""Serves a student's program as a mutant, to another student's tests.

It guards itself against the tests as the course's side does. But it is a student's code, so its
task holds only public files beside it, and its container is used for nothing else.
"""

import ast
import contextlib

from msgspec.structs import replace

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.grading.tasks import Tasks
from grader.sandbox.protocol.messages import Task
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.solution import find_solution
from grader.submission.syntax import parse
from grader.submission.uploads import File

_READING = Limit(cpu_seconds=10, mebibytes=1024)


def why_no_untrusted_mutants(course: Course, module: Module) -> str:
    """Empty if they can run."""
    if module.is_in_a_kit:
        reason = "a kit has no reference to compare it with"
    elif needed := course.dependencies(module):
        reason = f"it would run beside the reference of {' and '.join(m.id for m in needed)}"
    elif module.parts[1:]:
        reason = "the module has several files, and it would run beside the others' references"
    else:
        return ""
    return f"A student's program cannot be a mutant of {module.id}: {reason}."


def task_serving(tasks: Tasks, code: bytes) -> Task:
    """The reference is served in the same way, so that only their code tells the two apart."""
    module, part = tasks.module, tasks.module.parts[0]
    assert not why_no_untrusted_mutants(tasks.course, module)
    try:
        code = limited(_READING, _anonymous, code)
    except (InvalidSubmissionError, TooCostlyError, RecursionError):
        code = b"raise ImportError"
    task = tasks.course_side(subject={part.file: code})
    source = task.sources[part.import_name]
    # As in grading, what no graded function needs at the top level cannot fail a test.
    with contextlib.suppress(InvalidSubmissionError):
        file = File(f"{module.home}/{part.file}", code)
        if solution := find_solution(tasks.course, module, [file]):
            solution.leave_out_demos()
            graded = solution.sources[part.import_name]
            source = replace(source, optional=graded.optional, left_out=graded.left_out)
    return replace(task, sources=task.sources | {part.import_name: source})


def _anonymous(code: bytes) -> bytes:
    """Without docstrings and annotations: a test can read them, and they may name the author."""
    tree = parse(File("mutant.py", code))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            if ast.get_docstring(node) is not None:
                node.body[0] = ast.Pass()
            # A decorator, such as singledispatch's, may need the annotations.
            if not (isinstance(node, ast.ClassDef) or node.decorator_list):
                node.returns = None
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
    return ast.unparse(tree).encode()
