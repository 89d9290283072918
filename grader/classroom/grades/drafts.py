"""Drafts: modules that staff can try, and that students know nothing of."""

from collections.abc import Mapping

from grader.classroom.grades.rules import Rules
from grader.course.model import Course


def drafts_in(course: Course, rules: Mapping[str, Rules]) -> set[str]:
    return {
        key
        for key, module in course.modules.items()
        if (rules[key].is_draft(module) if key in rules else module.manifest.draft)
    }


def kept_from_students(course: Course, rules: Mapping[str, Rules]) -> set[str]:
    """The drafts, and the modules that need one: their stubs and reports would tell of it."""
    kept = drafts_in(course, rules)
    for module in course.modules.values():
        if kept.intersection(module.manifest.needs):
            kept.add(module.id)
    return kept
