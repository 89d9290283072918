"""The signed answer by which a platform learns which modules an instructor has chosen."""

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from grader.classroom.access.viewer import Viewer
from grader.course.model import Module
from grader.integrations.lti.launching import Verified
from grader.integrations.lti.messages import SPEC
from grader.integrations.lti.platforms import LAUNCH_PATH, registration_of

RESOURCE_PREFIX = "module:"


def answer(staff: Viewer, verified: Verified, modules: list[Module], site: str) -> str:
    settings = verified.launch.deep_linking
    assert settings is not None
    registration = registration_of(staff.db, verified.platform)
    link = DeepLink(registration, verified.launch.deployment_id, {"data": settings.data})
    message = link.get_message_jwt([_resource(staff, module, site) for module in modules])
    if settings.data is None:
        del message[f"{SPEC}/lti-dl/claim/data"]
    return str(link.encode_jwt(message))  # type: ignore[no-untyped-call]


def _resource(staff: Viewer, module: Module, site: str) -> DeepLinkResource:
    title = f"{module.id} {module.manifest.title}"
    resource = _InItsOwnWindow().set_title(title).set_url(site + LAUNCH_PATH)
    # LTI has no column of 0 points, and any other would count in the platform's totals.
    if points := staff.policy(module.id).points:
        column = LineItem().set_label(title).set_resource_id(RESOURCE_PREFIX + module.id)
        resource.set_lineitem(column.set_score_maximum(points))
    return resource.set_custom_params({"module": module.id})


class _InItsOwnWindow(DeepLinkResource):
    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"window": {"targetName": "_blank"}}
