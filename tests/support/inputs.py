"""Courses with generated inputs."""

import functools

from grader.course.loading import course_from
from grader.course.locks import INPUTS_LOCK, INPUTS_NEED, head_for
from grader.course.manifests import CourseManifest
from grader.environments.building import build
from grader.environments.locking import locked
from tests.support.files import as_bytes

EMPTY_LOCK = {INPUTS_LOCK: head_for(INPUTS_NEED).encode()}


def module_files(solution, tests, inputs, manifest="", module="m", name="solution"):
    files = {
        "module.toml": f'title = "M"\nfile = "{name}.py"\n{manifest}\n[inputs]\n{inputs}\n',
        f"python/{name}.py": solution,
        f"test_{name}.py": tests,
    }
    return {f"reference/{module}/{path}": as_bytes(text) for path, text in files.items()}


@functools.cache
def _lock():
    """It needs a package index."""
    return locked(module_files("", "", 'f = ""'), CourseManifest())[INPUTS_LOCK]


def built(pool, files):
    course = course_from(files | {INPUTS_LOCK: _lock()})
    build(course, pool.runtime, print)
    return course
