"""Where an instructor's launch leads to link a course or to choose modules."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.entering import enter, open_to
from grader.classroom.service import Service
from grader.classroom.storage.tables import Account, CourseLink, Offering, Role
from grader.classroom.terms.archiving import refuse_if_archived
from grader.errors import ConflictError, ForbiddenError, UsageError
from grader.integrations.lti import deep_linking, entering, launching, links
from grader.integrations.lti.connection import check_url
from grader.integrations.lti.launching import Verified
from grader.web.context import Caller, Db, TheService
from grader.web.rendering import redirect, render, site_url

router = APIRouter(prefix="/lti/setup/{secret}")


@router.get("")
def lti_setup(
    request: Request, service: TheService, db: Db, caller: Caller, secret: str
) -> Response:
    verified = launching.in_setup(db, secret, caller)
    about: dict[str, Any] = {
        "secret": secret,
        "platform": verified.platform,
        "launch": verified.launch,
    }
    if (link := links.find(db, verified.platform, verified.launch)) is None:
        taught = {
            course.slug: f"{service.title_of(course)} {course.term}"
            for user, course in open_to(db, caller)
            if user.role == Role.INSTRUCTOR and not course.archived
        }
        return render(request, "lti/link.html", taught=taught, email=caller.email, **about)
    staff = _instructor(service, db, caller, _slug_of(db, link))
    return render(request, "lti/choose.html", staff=staff, **about)


@router.post("/link")
def lti_link(
    request: Request,
    service: TheService,
    db: Db,
    caller: Caller,
    secret: str,
    course: Annotated[str, Form()],
) -> Response:
    verified = launching.in_setup(db, secret, caller)
    staff = _instructor(service, db, caller, course)
    links.make(staff, verified.platform, verified.launch)
    needs_modules = entering.enter(service, db, verified).needs_setup
    db.commit()
    return (
        redirect(request, "lti_setup", secret=secret)
        if needs_modules
        else _to_status(request, staff)
    )


@router.post("/modules")
def lti_choose(
    request: Request,
    service: TheService,
    db: Db,
    caller: Caller,
    secret: str,
    modules: Annotated[list[str], Form()] = [],  # noqa: B006
) -> Response:
    verified = launching.in_setup(db, secret, caller)
    link, launch = _link(db, verified), verified.launch
    staff = _instructor(service, db, caller, _slug_of(db, link))
    chosen = [staff.module(key) for key in dict.fromkeys(modules)]
    if not chosen or (
        chosen[1:] and not (launch.deep_linking and launch.deep_linking.accept_multiple)
    ):
        raise UsageError("Choose one module." if chosen else "Choose a module first.")
    if launch.deep_linking is None:
        links.fill_column(staff, link, launch, chosen[0])
        return _to_status(request, staff)
    return_url = check_url(launch.deep_linking.deep_link_return_url)
    answer = deep_linking.answer(staff, verified, chosen, site_url(request))
    links.expect_columns(link)
    db.commit()
    return render(request, "lti/chosen.html", platform=link.platform, to=return_url, answer=answer)


def _link(db: Db, verified: Verified) -> CourseLink:
    if link := links.find(db, verified.platform, verified.launch):
        return link
    raise ConflictError("The course's link has been removed. Open it again from where you came.")


def _slug_of(db: Db, link: CourseLink) -> str:
    return db.get_one(Offering, link.course_id).slug


def _instructor(service: Service, db: Db, caller: Account, slug: str) -> Viewer:
    if (user := enter(db, caller, slug)).role != Role.INSTRUCTOR:
        raise ForbiddenError("This is for the course's instructors.")
    refuse_if_archived(db)
    return service.classroom(user.course_id).viewer(db, user)


def _to_status(request: Request, staff: Viewer) -> Response:
    path = request.app.state.url_for.in_course(staff.offering.slug, "learning_system")
    return RedirectResponse(f"{path}?done=saved", 303)
