"""Named mistakes for another term.

A name hangs on specimens, which are submissions. Their copies belong to a made-up person, and
have only the graded code, without its comments and under the module's own file names.
"""

import secrets
from dataclasses import dataclass, field, replace

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.storage import follow_ups
from grader.classroom.storage.follow_ups import Urgency
from grader.classroom.storage.tables import (
    EARLIER_TERMS,
    FollowUp,
    NamedMistake,
    Owner,
    Result,
    Role,
    Specimen,
    State,
    Step,
    StoredSignature,
    Submission,
    SubmittedFile,
    User,
)
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.grading.report import Report, Status
from grader.mutation.learned.anonymous import anonymous
from grader.reports.stored import to_json
from grader.submission.limited import TooCostlyError
from grader.submission.solution import find_solution
from grader.submission.uploads import File, unpack


@dataclass
class Kept:
    """Rows that are in no session yet."""

    mistakes: list[NamedMistake] = field(default_factory=list)
    specimens: list[tuple[Submission, StoredSignature, str | None]] = field(default_factory=list)
    """Each with the try at making a mutant of it, if that is done."""


def named_mistakes_to_keep(staff: Actor) -> Kept:
    db, kept = staff.db, Kept()
    for old in db.scalars(select(NamedMistake).order_by(NamedMistake.id)).all():
        if module := staff.course.modules.get(old.module):
            kept.mistakes.append(
                new := NamedMistake(module=old.module, title=old.title, hint=old.hint)
            )
            for specimen in old.specimens:
                submission, signature = _copies(staff, module, specimen)
                trial = db.get(FollowUp, (specimen.submission_id, Step.MUTANT))
                kept.specimens.append((submission, signature, trial.document if trial else None))
                new.specimens.append(Specimen(signature=signature, mutant=specimen.mutant))
    return kept


def add(db: Session, kept: Kept) -> None:
    if not kept.mistakes:
        return
    db.add(nobody := User(email=EARLIER_TERMS, name="Earlier terms", role=Role.DROPPED))
    db.flush()
    for submission, signature, trial in kept.specimens:
        submission.user_id = signature.user_id = nobody.id
        submission.owners = [Owner(user_id=nobody.id)]
        db.add(submission)
        db.flush()
        follow_ups.add(db, submission, Step.MUTANT, Urgency.DONE if trial else Urgency.SPECIMEN)
        db.get_one(FollowUp, (submission.id, Step.MUTANT)).document = trial
    db.add_all(kept.mistakes)


def _copies(staff: Actor, module: Module, old: Specimen) -> tuple[Submission, StoredSignature]:
    sent = staff.db.get_one(Submission, old.submission_id)
    # These quote the student's lines, file names and prints, and no signature depends on them.
    failed = [replace(t.at([]), traceback="", printed="") for t in failures_in(old.signature)]
    report = Report(
        module=module.id,
        status=Status.FAIL,
        seed=sent.seed,
        runtime="",
        course_version=staff.course.version,
        tests=failed,
    )
    files = _anonymous_files(staff.course, module, uploads_of(sent))
    submission = Submission(
        id=secrets.token_hex(8),
        module=module.id,
        ref_deps=True,  # Its owner has passed no dependency.
        seed=sent.seed,
        received_at=sent.received_at,
        state=State.DONE,
        status=report.status,
        score=report.score,
        files=[
            SubmittedFile(position=position, name=file.name, content=file.content)
            for position, file in enumerate(files)
        ],
        results=[Result(report=to_json(report))],
    )
    same = ("module", "catalog", "key", "is_hole", "explained", "digests", "test_to_add")
    signature = StoredSignature(
        submission_id=submission.id,
        failures=msgspec.json.encode(failed).decode(),
        **{name: getattr(old.signature, name) for name in same},
    )
    return submission, signature


def _anonymous_files(course: Course, module: Module, uploads: list[File]) -> list[File]:
    """Without any, the name lasts only until the tests change."""
    names = {part.import_name: part.file for part in module.parts}
    try:
        if (solution := find_solution(course, module, unpack(uploads))) is None:
            return []
        return [
            File(
                names.get(name, source.path),
                anonymous(source.code, solution.demos.get(name, ())).encode(),
            )
            for name, source in solution.sources.items()
        ]
    except (InvalidSubmissionError, TooCostlyError, RecursionError):
        return []
