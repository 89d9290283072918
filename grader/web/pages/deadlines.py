"""The staff's forms for extensions, adjustments, late days and accommodations."""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import visible_standings
from grader.classroom.analytics.sections import sections
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.grades.extensions import Accommodation, Extension
from grader.classroom.grades.late_days import Spending
from grader.classroom.grades.staff_actions import Adjustment
from grader.classroom.storage.tables import User
from grader.course.model import Module
from grader.web import typed_forms as forms
from grader.web.api import deadlines as api
from grader.web.api import people as people_api
from grader.web.api.coursework import Offset
from grader.web.context import NamedModule, NamedPerson, Staff
from grader.web.rendering import redirect, render

LABELS = {
    "emails": "Addresses",
    "section": "Section",
    "extended_to": "Extend to",
    "extension_days": "Or extend by days",
    "extra_attempts": "Extra attempts",
    "adjustment_percent": "Adjust by percent",
    "override_percent": "Override in percent",
    "reason": "Reason, which they can read",
    "days": "Late days spent",
    "extra_hours": "Extra hours on each deadline",
    "extra_late_days": "Extra late days in the term",
}

_Ids = Annotated[list[Annotated[int, Field(ge=1, lt=2**31)]], Query(max_length=PAGE_SIZE)]

router = APIRouter(prefix="/dashboard")


def standing_cards(staff: Viewer, whom: User, modules: list[Module]) -> dict[str, Any]:
    """The context of `dashboard/standings.html`."""
    standings = visible_standings(staff, whom, modules)
    return {
        "standings": standings,
        "allowances": api.get_allowances(staff, whom),
        "labels": LABELS,
        "adjustments": {
            each.module.id: forms.texts_of(dict(Adjustment.of(each.set_by_staff)), staff.zone)
            for each in standings
        },
    }


@router.post("/people/{user_id}/modules/{module}")
def adjust(
    request: Request, typed: forms.Typed, staff: Staff, whom: NamedPerson, target: NamedModule
) -> Response:
    texts, stored = forms.single(typed), dict(api.get_adjustment(staff, whom, target))
    try:
        values = forms.values_of(texts, stored, staff.zone)
        # An emptied field is sent as its default, since one that is left out would stay.
        values |= {name: value for name, value in Adjustment() if values.get(name) == ""}
        people_api.adjust(staff, whom, target, Adjustment.model_validate(values))
    except forms.REFUSALS as error:
        again = {target.id: forms.as_typed(texts, stored, staff.zone)}
        refusal = forms.refusal(error, LABELS)
        return _refused(request, staff, whom, [target], adjustments=again, **refusal)
    return redirect(request, "person", "?done=saved", user_id=whom.id)


@router.post("/people/{user_id}/modules/{module}/late-days")
def correct_late_days(
    request: Request, typed: forms.Typed, staff: Staff, whom: NamedPerson, target: NamedModule
) -> Response:
    texts = forms.single(typed)
    try:
        api.correct_late_days(staff, whom, target, Spending.model_validate(texts))
    except forms.REFUSALS as error:
        return _refused(request, staff, whom, [target], texts=texts, **forms.refusal(error, LABELS))
    return redirect(request, "person", "?done=saved", user_id=whom.id)


@router.post("/people/{user_id}/accommodation")
def accommodate(request: Request, typed: forms.Typed, staff: Staff, whom: NamedPerson) -> Response:
    texts = forms.single(typed)
    try:
        api.accommodate(staff, whom, Accommodation.model_validate(texts))
    except forms.REFUSALS as error:
        return _refused(request, staff, whom, [], texts=texts, **forms.refusal(error, LABELS))
    return redirect(request, "person", "?done=saved", user_id=whom.id)


@router.get("/modules/{module}/extensions")
def extensions(
    request: Request,
    staff: Staff,
    target: NamedModule,
    offset: Offset = 0,
    given: Offset = 0,
    kept: Offset = 0,
    kept_by: _Ids = [],  # noqa: B006
) -> Response:
    """The last three say what the form has just done."""
    named = staff.db.scalars(select(User).where(User.id.in_(kept_by)).order_by(User.email)).all()
    return _extensions(request, staff, target, {}, offset, given=given, kept=kept, kept_by=named)


@router.post("/modules/{module}/extensions")
def extend(request: Request, typed: forms.Typed, staff: Staff, target: NamedModule) -> Response:
    texts = forms.single(typed)
    try:
        result = api.extend(staff, target, Extension.model_validate(texts))
    except forms.REFUSALS as error:
        staff.db.rollback()
        return _extensions(request, staff, target, texts, 0, **forms.refusal(error, LABELS))
    done = {"given": result.students, "kept": len(result.kept)}
    query = urlencode(done | {"kept_by": [each.id for each in result.kept[:PAGE_SIZE]]}, doseq=True)
    return redirect(request, "extensions", f"?{query}", module=target.id)


def _extensions(
    request: Request, staff: Viewer, module: Module, texts: forms.Texts, offset: int, **more: Any
) -> Response:
    return render(
        request,
        "dashboard/extensions.html",
        module=module,
        policy=staff.policy(module.id),
        page=api.list_extensions(staff, module, offset),
        sections=sections(staff),
        labels=LABELS,
        texts=texts,
        **more,
    )


def _refused(
    request: Request, staff: Viewer, whom: User, modules: list[Module], **more: Any
) -> Response:
    staff.db.rollback()
    context = standing_cards(staff, whom, modules) | more
    return render(request, "dashboard/refused.html", person=whom, **context)
