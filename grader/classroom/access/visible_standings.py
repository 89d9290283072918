"""A person's standing on a module, worked out from only what the viewer may see."""

from dataclasses import dataclass
from datetime import datetime

from grader.classroom.access.viewer import Viewer
from grader.classroom.grades.policy import Policy, day_around
from grader.classroom.grades.standings import ATTEMPTS, HistoryEntry, Tally, new_standing, tally
from grader.classroom.storage.tables import Standing, Submission, User, now
from grader.course.model import Module


@dataclass(frozen=True)
class VisibleStanding:
    module: Module
    policy: Policy
    tally: Tally
    set_by_staff: Standing
    deadline: datetime | None
    attempts_left: int | None
    attempts_left_today: int | None
    history: list[HistoryEntry]


def visible_standings(viewer: Viewer, of: User, modules: list[Module]) -> list[VisibleStanding]:
    theirs = viewer.submissions().filter_by(user_id=of.id).order_by(Submission.received_at)
    sent = viewer.db.scalars(theirs.where(Submission.module.in_(m.id for m in modules))).all()
    stored = viewer.stored_standings(of)
    midnight, _ = day_around(now(), viewer.zone)
    standings = []
    for module in modules:
        policy = viewer.policy(module.id)
        set_by_staff = stored.get(module.id) or new_standing(of.id, module.id)
        history = [viewer.entry(each) for each in sent if each.module == module.id]
        # A submission that is still waiting uses an attempt, until its result turns out free.
        spent = [entry for entry in history if entry.status in (None, *ATTEMPTS)]
        today = [entry for entry in spent if entry.received_at >= midnight]
        standings.append(
            VisibleStanding(
                module=module,
                policy=policy,
                tally=tally(history, policy, viewer.zone, set_by_staff),
                set_by_staff=set_by_staff,
                deadline=policy.deadline(viewer.zone, set_by_staff.extension_days),
                attempts_left=_left(policy.max_attempts, spent),
                attempts_left_today=_left(policy.attempts_per_day, today),
                history=history,
            )
        )
    return standings


def own_standing(viewer: Viewer, module: Module) -> VisibleStanding:
    return visible_standings(viewer, viewer.user, [module])[0]


def _left(limit: int | None, spent: list[HistoryEntry]) -> int | None:
    return limit and max(0, limit - len(spent))
