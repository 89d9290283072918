"""What platforms send, as far as we read it."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from grader.classroom.storage.tables import Role
from grader.text import clean

SPEC = "https://purl.imsglobal.org/spec"
SCORE_SCOPE = f"{SPEC}/lti-ags/scope/score"
COLUMN_SCOPES = (f"{SPEC}/lti-ags/scope/lineitem.readonly", f"{SPEC}/lti-ags/scope/lineitem")
ROSTER_SCOPE = f"{SPEC}/lti-nrps/scope/contextmembership.readonly"

_CLAIM = f"{SPEC}/lti/claim"
MESSAGE_TYPE, DEEP_LINKING = f"{_CLAIM}/message_type", "LtiDeepLinkingRequest"

_COURSE_ROLE = re.compile(
    r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/]|urn:lti:role:ims/lis/)?"
    r"(\w+)(?:[#/](\w+))?"
)

Id = Annotated[
    str,
    BeforeValidator(lambda given: str(given) if isinstance(given, int) else given),
    Field(pattern=r"^[^\x00-\x1f]{1,255}$"),
]
Name = Annotated[str, AfterValidator(lambda text: " ".join(clean(text[:200]).split()))]
Url = Annotated[str, Field(pattern=r"^[!-~]*$", max_length=2000)]
Words = Annotated[
    list[str],
    BeforeValidator(
        lambda given: re.findall(r"[^\s,]+", given) if isinstance(given, str) else given
    ),
]


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, given: Any) -> Any:
        """Platforms send null for what they withhold, and PHP writes an empty object as a list."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value not in (None, [])}
        return given


class Person(Message):
    user_id: Id
    roles: Words = []
    status: str = ""
    name: Name = ""
    given_name: Name = ""
    family_name: Name = ""
    email: str = ""
    lis_person_sourcedid: Name = ""

    @property
    def full_name(self) -> str:
        return self.name or f"{self.given_name} {self.family_name}".strip()[:200]

    @property
    def role(self) -> Role:
        """By their roles in the course alone. Observers and designers count as dropped."""
        found = [each.groups("") for each in map(_COURSE_ROLE.fullmatch, self.roles) if each]
        names = {name for each in found for name in each}
        if self.status.casefold() not in ("", "active"):
            return Role.DROPPED
        # A TA is also sent as an instructor, of which LTI makes them a sort.
        if any(name.startswith(("TeachingAssistant", "Grader")) for name in names):
            return Role.TA
        if any(main == "Instructor" for main, _ in found):
            return Role.INSTRUCTOR
        return Role.STUDENT if any(main == "Learner" for main, _ in found) else Role.DROPPED


class RosterPage(BaseModel):
    members: list[Person]


class Column(Message):
    id: Url
    label: Name = ""
    resource_id: Name = Field("", alias="resourceId")


class ColumnPage(Message):
    content: list[Column] = []

    @classmethod
    def of(cls, page: Any) -> "ColumnPage":
        """LTI has a bare list, and some platforms wrap it."""
        is_wrapped = isinstance(page, dict) and "content" in page
        return cls.model_validate(page if is_wrapped else {"content": page})


class Titled(Message):
    id: Id
    title: Name = ""


class GradeService(Message):
    scope: Words = []
    lineitems: Url = ""
    lineitem: Url = ""


class RosterService(Message):
    context_memberships_url: Url = ""


class Custom(Message):
    module: Name = ""


class DeepLinking(Message):
    deep_link_return_url: Url
    accept_multiple: bool = False
    data: Any = None


class Launch(Message):
    person: Person
    deployment_id: Id
    context: Titled
    resource_link: Titled | None = None
    custom: Custom = Custom()
    grades: GradeService = GradeService()
    roster: RosterService = RosterService()
    deep_linking: DeepLinking | None = None

    @classmethod
    def of(cls, claims: dict[str, Any]) -> "Launch":
        person = {name: claims.get(name) for name in ("name", "given_name", "family_name", "email")}
        person |= {"user_id": claims.get("sub"), "roles": claims.get(f"{_CLAIM}/roles")}
        if isinstance(lis := claims.get(f"{_CLAIM}/lis"), dict):
            person["lis_person_sourcedid"] = lis.get("person_sourcedid")
        parts = {
            name: claims.get(f"{_CLAIM}/{name}")
            for name in ("deployment_id", "context", "resource_link", "custom")
        }
        parts["grades"] = claims.get(f"{SPEC}/lti-ags/claim/endpoint")
        parts["roster"] = claims.get(f"{SPEC}/lti-nrps/claim/namesroleservice")
        if claims.get(MESSAGE_TYPE) == DEEP_LINKING:
            parts["deep_linking"] = claims.get(f"{SPEC}/lti-dl/claim/deep_linking_settings")
        return cls.model_validate(parts | {"person": person})
