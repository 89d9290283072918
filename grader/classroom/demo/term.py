"""The rest of the made-up term: rules, teams, marks, requests, a comparison, and next year."""

import contextlib
from datetime import datetime, timedelta

from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import users
from grader.classroom.conversations import comments, requests
from grader.classroom.copying import comparisons
from grader.classroom.grades import extensions, late_days
from grader.classroom.grades.policy import Policy, day_around
from grader.classroom.grades.rubric import Rubric, RubricItem
from grader.classroom.grades.staff_actions import set_policy
from grader.classroom.marking import marks, publishing, rubrics, sharing
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.tables import UNFINISHED, Role, Standing, Submission, User, now
from grader.classroom.submissions.source import code_files
from grader.classroom.teams import staff_actions as teams
from grader.classroom.terms import copying, settings
from grader.classroom.terms.publishing import set_drafts
from grader.course.model import Module
from grader.errors import ConflictError

TA_EMAIL = "ta{}@demo.invalid"
_RUBRIC = {"No docstrings": -5, "Names that say little": -2, "Easy to follow": 10}
_LEFT_UNMARKED = 6


def begin(staff: Viewer, students: list[User], by_hand: Module) -> None:
    """Two modules are past their deadlines, and the next is done in pairs."""
    settings.change(staff, settings.SettingsChange(term="This year", late_days=3))
    for number in (1, 2):
        users.add_user(staff.db, TA_EMAIL.format(number), Role.TA, f"Demo TA {number}")
    others = [module for module in staff.modules() if module is not by_hand]
    usual = Policy(late_percent_per_day=10, grace_minutes=15, max_late_days=2, show_reference=True)
    past = {"due_at": _evening(staff, -5), "points": 40, "tests_percent": 90}
    set_policy(staff, by_hand, usual.model_copy(update=past))
    for week, module in enumerate(others):
        size = 2 if week == min(1, len(others) - 1) else 1
        coming = {"due_at": _evening(staff, 7 * week - 3), "team_size": size}
        set_policy(staff, module, usual.model_copy(update=coming))
        for pair in (students[2:4], students[4:6]) if size > 1 else ():
            teams.set_team(staff, module, teams.NewTeam(members=[each.email for each in pair]))
    extensions.accommodate(staff, students[1], extensions.Accommodation(extra_hours=48))
    late_days.correct(staff, students[0], by_hand, 1)


def copy_to_next_year(service: Service, staff: Viewer) -> None:
    asked = copying.Copy(slug="next-year", term="Next year", shift_days=364, with_staff=True)
    classroom = service.classroom(copying.copy(service, staff, asked).id)
    with classroom.sessions() as db:
        there = classroom.viewer(db, users.first_instructor(db))
        set_drafts(there, list(there.course.modules)[-1:], is_draft=True)


def mark_once_graded(classroom: Classroom, module_id: str) -> bool:
    """True once there is nothing left to do."""
    with classroom.sessions() as db:
        staff = classroom.viewer(db, users.first_instructor(db))
        tas = db.scalars(select(User).filter_by(role=Role.TA).order_by(User.id)).all()
        module = staff.course.modules.get(module_id)
        if not (module and tas) or staff.rules(module_id).rubric.items:
            return True
        if db.scalar(select(Submission.id).filter_by(module=module_id).where(UNFINISHED).limit(1)):
            return False
        items = [RubricItem(id=n, text=t, percent=_RUBRIC[t]) for n, t in enumerate(_RUBRIC, 1)]
        rubrics.replace(staff, module, Rubric(items=items))
        counted = select(Submission).join(Standing, Standing.counted_id == Submission.id)
        work = db.scalars(counted.where(Standing.module == module_id).order_by("user_id")).all()
        sharing.share_out(staff, module, sharing.Sharing(markers=[ta.id for ta in tas]))
        marked = work[: max(1, len(work) - _LEFT_UNMARKED)]
        for number, submission in enumerate(marked):
            _mark(classroom.viewer(db, tas[number % len(tas)]), submission, number)
        publishing.publish(staff, module)
        for number, submission in enumerate(marked[:2]):
            reason = comments.Text(text="Could you look at my names again? They follow the brief.")
            asked = requests.ask_for_regrade(
                classroom.viewer(db, submission.user), submission, reason
            )
            if number:
                answer = requests.Reply(text="I have. The mark stands, but thank you for asking.")
                requests.reply(classroom.viewer(db, tas[0]), submission, asked.id, answer)
        with contextlib.suppress(ConflictError):  # A visitor has started one.
            comparisons.start(staff, module, comparisons.NewComparison())
    return True


def _mark(ta: Viewer, submission: Submission, number: int) -> None:
    marks.save(ta, submission, marks.NewMarks(items=[*((2, 3), (1, 2), (3,))[number % 3]]))
    if number % 3 < 2:
        text = "Say in a **docstring** what this returns, and what its argument stands for."
        name = code_files(ta, submission)[0][0].name
        comments.add_comment(ta, submission, comments.NewComment(text=text, file=name, line=1))


def _evening(staff: Viewer, days_from_now: int) -> datetime:
    return day_around(now() + timedelta(days=days_from_now), staff.zone)[1] - timedelta(minutes=1)
