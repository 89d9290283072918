"""A made-up class, whose work is the course's own references and mutants, really graded."""

import random
from datetime import timedelta

from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import users
from grader.classroom.grades.policy import Policy, day_around
from grader.classroom.grades.staff_actions import set_policy
from grader.classroom.jobs import audits
from grader.classroom.service import Classroom
from grader.classroom.storage.tables import Role, User, now
from grader.classroom.submissions.submitting import submit
from grader.course.model import Module
from grader.submission.uploads import File

STUDENTS = 18


def fill(classroom: Classroom) -> None:
    with classroom.sessions() as db:
        if db.scalar(select(User).filter_by(role=Role.STUDENT)):
            return
        staff = classroom.viewer(db, users.first_instructor(db))
        due_at = day_around(now() + timedelta(days=7), staff.zone)[1] - timedelta(minutes=1)
        for module in staff.modules():
            policy = Policy(due_at=due_at, late_percent_per_day=10, show_reference=True)
            set_policy(staff, module, policy)
        for number in range(1, STUDENTS + 1):
            email, name = f"student{number}@demo.invalid", f"Demo Student {number:02}"
            student = users.add_user(db, email, Role.STUDENT, name)
            student.section = f"Section {'AB'[number % 2]}"
            db.commit()
            _study(classroom, classroom.viewer(db, student), random.Random(number))
        for module in staff.modules():
            audits.start(staff, classroom.queue, module)


def _study(classroom: Classroom, student: Viewer, chance: random.Random) -> None:
    """Go through the modules, skipping one now and then, until one defeats the student."""
    moment = now() - timedelta(days=chance.uniform(4, 13))

    def send(module: Module, code: dict[str, bytes]) -> None:
        nonlocal moment
        moment += (now() - moment) * chance.uniform(0.02, 0.25)
        files = [
            File(name if code.keys() - {name} else module.file_name, code[name]) for name in code
        ]
        submit(classroom, student, module, files, False, received_at=moment)

    for module in student.modules():
        if chance.random() < 0.08:
            continue
        mistakes = chance.choice([0, 1, 1, 1, 2, 2, 5]) if module.mutants else 0
        for _ in range(mistakes):
            # Early mutants are the common mistakes.
            mutant = module.mutants[int(len(module.mutants) * chance.random() ** 3)]
            send(module, module.with_file(mutant.file, mutant.source))
        if mistakes and chance.random() < 0.6 * len(module.manifest.needs) + mistakes / 25:
            return
        send(module, module.references)
