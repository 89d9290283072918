"""What a version of a course must pass before it is used."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from grader.course.model import Course
from grader.environments.sides import max_tasks, memory_bytes
from grader.grading.engine import Grader
from grader.settings import Settings


def first_problem(grader: Grader, settings: Settings) -> str:
    """Empty if every reference passes."""
    check = partial(grader.reference_problem, max_cpu_seconds=settings.max_cpu_seconds)
    with ThreadPoolExecutor(settings.workers or 1) as threads:
        return next(filter(None, threads.map(check, grader.course.modules.values())), "")


def past_a_cap(course: Course, settings: Settings) -> str:
    """What a module asks for beyond the operator's caps. Empty if none does."""
    for module in course.modules.values():
        asked = {
            "memory_mib": memory_bytes(course, module) >> 20,
            "threads": max_tasks(module) if module.catalog.threads else 1,
            "cpu_seconds": module.manifest.cpu_seconds or 0,
        }
        for key, amount in asked.items():
            if amount > (cap := getattr(settings, f"max_{key}")):
                return (
                    f"{module.id} has {key} = {amount:g}, and GRADER_MAX_{key.upper()} is {cap:g}."
                )
    return ""
