"""Works out a comparison. No transaction is open while code is read or ranked."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from grader.classroom.copying import known
from grader.classroom.copying.choosing import Chosen, choose
from grader.classroom.copying.ranking import ranked
from grader.classroom.copying.stored import REFERENCE, Match, Totals, as_text
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.service import Service
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    AlikePair,
    Attempt,
    ComparedCourse,
    ComparedWork,
    Comparison,
    Offering,
    Role,
    StoredSignature,
    Submission,
    User,
    now,
)
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Course, Module
from grader.grading.report import Report, Status
from grader.similarity import results
from grader.similarity.choosing import code_in, task_of
from grader.similarity.works import Origin, Work, mistakes_in

_REFERENCES = ("submission_id", "other_id", "known_id")
# The reason may quote a file, and this course's export must have nothing of another's.
_OF_ANOTHER_COURSE = "Some of it could not be read."


def work_out(service: Service, comparison: Comparison, between_works: Callable[[], None]) -> None:
    """Its result is stored only if the comparison is still with the worker that has taken it."""
    classroom, began = service.classroom(comparison.course_id), now()
    with classroom.sessions() as db:
        course = classroom.courses.current(db)
        module = course.module(comparison.module)
        others = select(ComparedCourse.other_id).filter_by(comparison_id=comparison.id)
        course_ids = [classroom.id, *filter(None, db.scalars(others))]
        present = set(db.scalars(select(User.account_id).filter_by(role=Role.STUDENT)))
        codes = {row.id: known.code_of(row) for row in known.rows_of(db, module)}

    taken, accounts = _Taken(course, module), set[int]()
    for course_id in course_ids:
        sessions, is_ours = service.sessions_of(course_id), course_id == classroom.id
        with sessions() as db:
            everything = choose(db, module.id)
        for chosen in everything:
            between_works()
            accounts |= chosen.accounts if is_ours else set()
            with sessions() as db:
                taken.add(db, chosen, "current" if is_ours else "earlier")
    for key, code in [(REFERENCE, known.reference_of(course, module)), *codes.items()]:
        taken.works[str(key)] = Work(str(key), "", code, origin="known")

    found = ranked(task_of(course, module), list(taken.works.values()))
    totals = Totals(
        replace(
            found,
            pairs=[],
            not_compared={},
            partly_read={},
            all_common=[""] * len(found.all_common),
        ),
        students=len(accounts),
        without_work=len(present - accounts),
        unsigned=taken.unsigned,
        has_reference=REFERENCE not in found.not_compared,
        known=list(codes),
        known_not_compared=[key for key in codes if str(key) in found.not_compared],
        known_in_part=[key for key in codes if str(key) in found.partly_read],
    )
    pairs = [taken.row_for(pair, position) for position, pair in enumerate(found.pairs)]
    works = taken.rows(found)
    with classroom.sessions.begin() as db:
        there = _lock_what_is_left(db, module, course_ids)
        ours = update(Comparison).filter_by(
            id=comparison.id, worker=comparison.worker, finished_at=None
        )
        finished = ours.values(started_at=began, finished_at=now(), document=as_text(totals))
        if not db.scalar(finished.returning(Comparison.id)):
            return
        shared = {"comparison_id": comparison.id, "course_id": classroom.id}
        for table, rows in ((ComparedWork, works), (AlikePair, pairs)):
            if left := [row | shared for row in rows if there >= set(map(row.get, _REFERENCES))]:
                db.execute(insert(table), left)
        of_the_module = (Comparison.course_id == classroom.id) & (Comparison.module == module.id)
        delete_with_dependents(db, Comparison, of_the_module & (Comparison.id < comparison.id))


def _lock_what_is_left(db: Session, module: Module, course_ids: list[int]) -> set[object]:
    """The ids that a row may refer to. People may have been erased meanwhile."""
    lock_for_writing(db, "comparisons")
    courses = select(Offering.id).where(Offering.id.in_(course_ids))
    db.execute(courses.with_for_update(read=True, key_share=True))
    sent = select(Submission.id).where(Submission.course_id.in_(course_ids))
    sent = sent.filter_by(module=module.id).with_for_update(read=True, key_share=True)
    ids = db.scalars(sent, execution_options=ALL_COURSES).all()
    return {None, *ids, *(row.id for row in known.rows_of(db, module))}


@dataclass
class _Taken:
    course: Course
    module: Module
    works: dict[str, Work] = field(default_factory=dict)
    unsigned: int = 0
    _attempts: dict[str, Attempt] = field(default_factory=dict)
    _seen: set[object] = field(default_factory=set)

    def add(self, db: Session, chosen: Chosen, origin: Origin) -> None:
        if (submission := db.get(Submission, chosen.submission_id)) is None:
            return
        uploads, mistakes = uploads_of(submission), self._mistakes(db, submission, origin)
        db.commit()
        code = code_in(self.course, self.module, uploads)
        owners = frozenset({*map(str, chosen.accounts), *chosen.teams})
        same = origin, owners, tuple(code.files.values())
        if same in self._seen and chosen.attempt != Attempt.COUNTED:
            return
        self._seen.add(same)
        self._attempts[submission.id] = chosen.attempt
        self.works[submission.id] = Work(submission.id, "", code, owners, origin, mistakes)
        if origin == "current" and submission.status == Status.FAIL and mistakes is None:
            self.unsigned += 1

    def _mistakes(self, db: Session, sent: Submission, origin: Origin) -> dict[str, str] | None:
        """Another course's tests may differ. A digest has the call, so they then match nothing."""
        stored = db.get(StoredSignature, sent.id)
        catalog = catalog_of(self.course, self.module).key
        if stored is None or (origin == "current" and stored.catalog != catalog):
            return {} if sent.status == Status.PASS else None
        failed = failures_in(stored)
        return mistakes_in(
            Report(
                module=sent.module,
                status=Status.FAIL,
                seed=sent.seed,
                runtime="",
                course_version="",
                tests=failed,
            )
        )

    def row_for(self, pair: results.Pair, position: int) -> dict[str, object]:
        first, second = self.works[pair.first], self.works[pair.second]
        is_known = second.origin == "known"
        return {
            "position": position,
            "submission_id": first.id,
            "other_id": first.id if is_known else second.id,
            "known_id": int(second.id) if is_known and second.id != REFERENCE else None,
            "document": as_text(Match.of(pair, first.code, second.code)),
        }

    def rows(self, found: results.Comparison) -> list[dict[str, object]]:
        problems = found.not_compared | found.partly_read
        problems |= {k: _OF_ANOTHER_COURSE for k in problems if self.works[k].origin == "earlier"}
        return [
            {
                "submission_id": key,
                "attempt": attempt,
                "is_compared": key not in found.not_compared,
                "problem": problems.get(key, ""),
            }
            for key, attempt in self._attempts.items()
        ]
