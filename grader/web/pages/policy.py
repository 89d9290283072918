"""The page of a module's policy."""

from typing import Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Request, Response

from grader.classroom.access.viewer import Viewer
from grader.classroom.analytics.sections import sections
from grader.classroom.grades.policy import MAX_SECTIONS, Policy
from grader.classroom.grades.staff_actions import other_tests_to_hide
from grader.course.model import Module
from grader.errors import UsageError
from grader.web import typed_forms as forms
from grader.web.api import staff as api
from grader.web.context import Instructor, NamedModule, Staff
from grader.web.rendering import redirect, render

LABELS = {
    "release_at": "Release",
    "due_at": "Deadline: the last minute that is on time",
    "section_due_at": "Deadline of section",
    "grace_minutes": "Grace period in minutes",
    "late_until": "Last date for late work",
    "late_percent_per_day": "Percent lost for each late day",
    "late_percent_per_hour": "Or percent lost for each late hour",
    "max_late_days": "Late days that a student may spend here",
    "max_attempts": "Attempts in all",
    "attempts_per_day": "Attempts each day",
    "counts": "Submission that counts",
    "assisted_counts": "Assisted work",
    "hidden_tests": "Hidden tests",
    "reveal": "Show them",
    "show_reference": "The reference",
    "show_line": "The line to look at",
    "points": "Points",
    "tests_percent": "Percent of the grade from tests",
    "own_tests_percent": "Percent at stake in their own tests",
    "max_percent": "Highest grade in percent",
    "team_size": "Largest team",
    "teams_formed_by": "Teams are formed by",
    "anonymous_marking": "Names while marking",
    "request_days": "Days to ask for a regrade",
}

_SECTION = "section:"

router = APIRouter(prefix="/dashboard")


@router.get("/modules/{module}/policy")
def policy(request: Request, staff: Staff, target: NamedModule) -> Response:
    stored = api.get_policy(staff, target)
    texts = forms.texts_of(_flat(stored), staff.zone)
    return _page(request, staff, target, texts, stored.hidden_tests)


@router.post("/modules/{module}/policy")
def set_policy(
    request: Request, typed: forms.Typed, staff: Instructor, target: NamedModule
) -> Response:
    stored, hidden = api.get_policy(staff, target), typed.pop("hidden_tests", [])
    texts = forms.single(typed)
    try:
        values = _nested(forms.values_of(texts, _flat(stored), staff.zone))
        is_same = set(hidden) == set(stored.hidden_tests)
        values["hidden_tests"] = stored.hidden_tests if is_same else hidden
        api.set_policy(staff, target, Policy.model_validate(values))
    except forms.REFUSALS as error:
        staff.db.rollback()
        texts = forms.as_typed(texts, _flat(stored), staff.zone)
        return _page(request, staff, target, texts, hidden, **forms.refusal(error, LABELS))
    return redirect(request, "policy", "?done=saved", module=target.id)


def _field(section: str) -> str:
    return _SECTION + quote(section)


def _flat(policy: Policy) -> dict[str, Any]:
    values = dict(policy)
    return values | {_field(name): at for name, at in values.pop("section_due_at").items()}


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in flat.items() if not name.startswith(_SECTION)}
    by_section = {
        unquote(name.removeprefix(_SECTION)): at
        for name, at in flat.items()
        if name.startswith(_SECTION) and at
    }
    name, due_at = values.pop("new_section", "").strip(), values.pop("new_section_due_at", "")
    if bool(name) != bool(due_at):
        raise UsageError("Another section needs both a name and a deadline.")
    if name in by_section:
        raise UsageError(f"The section {name} has two deadlines.")
    return values | {"section_due_at": by_section | ({name: due_at} if name else {})}


def _page(
    request: Request,
    staff: Viewer,
    module: Module,
    texts: forms.Texts,
    hidden: list[str],
    **more: Any,
) -> Response:
    rules, in_class = staff.rules(module.id), sections(staff)
    listed = list(dict.fromkeys([*rules.policy.section_due_at, *in_class]))
    return render(
        request,
        "dashboard/policy.html",
        module=module,
        rules=rules,
        offering=staff.offering,
        labels=LABELS,
        texts=texts,
        hidden=hidden,
        sections={name: _field(name) for name in sorted(listed[:MAX_SECTIONS])},
        in_class=set(in_class),
        other_tests=other_tests_to_hide(staff.db, module),
        **more,
    )
