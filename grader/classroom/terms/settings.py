"""What a course has set for the whole term."""

import functools
import zoneinfo
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Line
from grader.classroom.grades import standings
from grader.classroom.grades.policy import Percent
from grader.classroom.storage.database import lock_for_writing


@functools.cache
def zone_names() -> dict[str, str]:
    """By their lower case. `localtime` would mean another zone on another machine."""
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones() - {"localtime"})}


def zone_name(typed: str) -> str:
    if name := zone_names().get(typed.strip().lower().replace(" ", "_")):
        return name
    raise ValueError(f"{typed[:80]!r} is no time zone. Give one such as America/Chicago")


ZoneName = Annotated[str, AfterValidator(zone_name)]
LateDays = Annotated[int, Field(ge=0, le=365)]


class SettingsChange(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    title: Annotated[Line, Field(min_length=1)] | None = None
    term: Line | None = None
    timezone: ZoneName | None = None
    late_days: LateDays | None = None
    own_tests_percent: Percent | None = None


def change(staff: Actor, new: SettingsChange) -> None:
    db, offering = staff.db, staff.offering
    lock_for_writing(db, "course")
    db.refresh(offering)
    # What the first course takes from its files or its server goes on following those.
    shown = {"title": staff.title, "timezone": staff.zone.key}
    changed = {
        name: value
        for name, value in new.model_dump(exclude_none=True).items()
        if value != shown.get(name, getattr(offering, name))
    }
    if moves_grades := changed.keys() - {"title", "term"}:
        # A result that is stored meanwhile must not be worked out by the old settings. These come
        # before the course's row, since whoever holds one needs that row in order to commit.
        for module_id in sorted(staff.course.modules):
            standings.lock_standings(db, module_id)
    for name, value in changed.items():
        setattr(offering, name, value)
    if moves_grades:
        standings.refresh_modules(db)
    if changed:
        listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in changed.items())
        staff.record(f"changed the course's settings: {listed}")
