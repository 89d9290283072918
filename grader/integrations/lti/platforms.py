"""The platforms that the operator has registered, and the key by which they know us."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.grades import returning
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import CourseLink, Identity, Platform, SigningKey
from grader.errors import ConflictError, NotFoundError, UsageError
from grader.integrations.lti.connection import check_url, what_is_wrong
from grader.integrations.lti.messages import Id, Url
from grader.settings import mail_domains

LOGIN_PATH, LAUNCH_PATH, KEYS_PATH = "/lti/login", "/lti/launch", "/lti/keys"

_Url = Annotated[str, Field(max_length=2000), AfterValidator(check_url)]


class Trust(BaseModel):
    """What the operator decides, however the platform is registered."""

    model_config = ConfigDict(str_strip_whitespace=True, from_attributes=True)

    name: Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,100}$")]
    domains: Annotated[list[str], AfterValidator(mail_domains)] = []


class Details(Trust):
    issuer: Annotated[str, Field(pattern=r"^[!-~]{1,500}$")]
    client_id: Id
    deployments: list[Id] = []
    auth_url: _Url
    token_url: _Url
    token_audience: Url = ""
    keys_url: _Url


def checked(kind: type[Trust], given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return kind.model_validate(given).model_dump()
    except ValidationError as error:
        raise UsageError(f"The platform's {what_is_wrong(error)}.") from error


def add(db: Session, given: Mapping[str, Any]) -> Platform:
    platform = Platform(**checked(Details, given))
    make_key(db)
    check_name_is_free(db, platform.name)
    same = select(Platform).filter_by(issuer=platform.issuer, client_id=platform.client_id)
    if known := db.scalar(same):
        raise ConflictError(f"This issuer and client id are registered already, as {known.name}.")
    db.add(platform)
    return platform


def change(
    platform: Platform,
    news: Mapping[str, Any],
    deployments: list[str],
    domains: list[str],
    removes: bool,
) -> None:
    """The deployments and domains are added, or removed."""
    wanted = dict(Details.model_validate(platform)) | dict(news)
    domains = checked(Trust, {"name": platform.name, "domains": domains})["domains"]
    for name, given in (("deployments", set(deployments)), ("domains", set(domains))):
        if removes and (unknown := given.difference(wanted[name])):
            raise NotFoundError(f"{min(unknown)} is not among the {name} of {platform.name}.")
        wanted[name] = sorted(set(wanted[name]) - given if removes else given.union(wanted[name]))
    for name, value in checked(Details, wanted).items():
        setattr(platform, name, value)


def remove(db: Session, platform: Platform) -> None:
    """People keep their accounts, courses and work."""
    links = select(CourseLink.course_id).filter_by(platform_id=platform.id)
    course_ids = set(db.scalars(links, execution_options=ALL_COURSES))
    db.execute(delete(Identity).filter_by(issuer=platform.identity_issuer))
    delete_with_dependents(db, Platform, Platform.id == platform.id)
    for course_id in course_ids:
        returning.forget_unlinked(db, course_id)


def every(db: Session) -> list[Platform]:
    return list(db.scalars(select(Platform).order_by(Platform.id)))


def named(db: Session, name: str) -> Platform:
    for platform in (known := every(db)):
        if platform.name.casefold() == name.strip().casefold():
            return platform
    names = ", ".join(platform.name for platform in known) or "none"
    raise NotFoundError(f"No platform is named {name!r}. There is: {names}.")


def check_name_is_free(db: Session, name: str) -> None:
    if any(platform.name.casefold() == name.casefold() for platform in every(db)):
        raise ConflictError(f"There is already a platform named {name}.")


def make_key(db: Session) -> None:
    lock_for_writing(db, "platforms")
    if db.scalar(select(SigningKey.id)) is None:
        secret, public = generate_key_pair(2048)
        db.add(SigningKey(secret=secret, public=public))


def key_set(db: Session) -> dict[str, list[Mapping[str, Any]]]:
    return {"keys": [Registration.get_jwk(key) for key in db.scalars(select(SigningKey.public))]}


def registration_of(db: Session, platform: Platform) -> Registration:
    key = db.scalars(select(SigningKey)).one()
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.token_audience)
        .set_tool_private_key(key.secret)
        .set_tool_public_key(key.public)
    )
