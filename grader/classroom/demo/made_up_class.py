"""A made-up class, whose work is really graded. Most of it is the course's own code."""

import random
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import credentials, users
from grader.classroom.demo import first_course, term
from grader.classroom.jobs import audits
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.tables import Purpose, Role, Submission, User, now
from grader.classroom.submissions.submitting import submit
from grader.course.model import Module
from grader.submission.uploads import File

STUDENTS = 18
_EMAIL = "student{}@demo.invalid"


def fill(service: Service) -> str:
    """Returns the module to mark by hand. A class that is there gets only what it lacks."""
    classroom = service.classroom()
    with classroom.sessions() as db:
        staff = classroom.viewer(db, users.first_instructor(db))
        first = staff.course.modules.get(first_course.MODULE)
        if first and not first_course.files().items() <= staff.course.files.items():
            first = None  # It is a course's own module of that name.
        by_hand = first or staff.modules()[0]
        if is_new := not db.scalar(select(User).filter_by(role=Role.STUDENT)):
            term.begin(staff, _enrol(staff), by_hand)
            term.copy_to_next_year(service, staff)
        made_up = select(User).where(User.email.like(_EMAIL.format("%"))).order_by(User.id)
        students = [classroom.viewer(db, user) for user in db.scalars(made_up).all()]
        if first and not db.scalar(select(Submission).filter_by(module=first.id).limit(1)):
            for number, student in enumerate(students):
                send = _sender(classroom, student, random.Random(number))
                for code in first_course.attempts(number):
                    send(first, {first.manifest.file: code})
        if is_new:
            others = [module for module in staff.modules() if module is not first]
            for number, student in enumerate(students, 1):
                _study(classroom, student, others, random.Random(number))
            for module in others:
                audits.start(staff, classroom.queue, module)
        return by_hand.id


def sign_in_secrets(classroom: Classroom) -> dict[str, str]:
    """For a made-up student and a TA, if they are still there. Each works once."""
    with classroom.sessions.begin() as db:
        people = {"a student": _EMAIL.format(1), "a TA": term.TA_EMAIL.format(1)}
        return {
            who: credentials.replace(db, users.account_of(user), Purpose.SIGN_IN)
            for who, email in people.items()
            if (user := users.find_user(db, email))
        }


def _enrol(staff: Viewer) -> list[User]:
    students = []
    for number in range(1, STUDENTS + 1):
        name = f"Demo Student {number:02}"
        students.append(users.add_user(staff.db, _EMAIL.format(number), Role.STUDENT, name))
        students[-1].section = f"Section {'AB'[number % 2]}"
    return students


def _sender(
    classroom: Classroom, student: Viewer, chance: random.Random
) -> Callable[[Module, dict[str, bytes]], None]:
    """It spreads a student's submissions over the last days."""
    moment = now() - timedelta(days=chance.uniform(4, 13))

    def send(module: Module, code: dict[str, bytes]) -> None:
        nonlocal moment
        moment += (now() - moment) * chance.uniform(0.02, 0.25)
        files = [
            File(name if code.keys() - {name} else module.file_name, code[name]) for name in code
        ]
        submit(classroom, student, module, files, False, received_at=moment)

    return send


def _study(
    classroom: Classroom, student: Viewer, modules: list[Module], chance: random.Random
) -> None:
    """Go through the modules, skipping one now and then, until one defeats the student."""
    send = _sender(classroom, student, chance)
    for module in modules:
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
