"""A comparison's pairs: the ranked list, and one of them with its code."""

from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import Select, func, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.conversations.anonymity import Mask, neutral_name
from grader.classroom.copying import known
from grader.classroom.copying.comparisons import totals_of, with_a_result
from grader.classroom.copying.sides import ATTEMPTS, Reader, Side
from grader.classroom.copying.stored import Match
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    AlikePair,
    Comparison,
    KnownSolution,
    StoredSignature,
    Submission,
)
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError
from grader.grading.feedback.signatures import signature, smallest
from grader.grading.results import exception_of
from grader.similarity import pages, wording
from grader.similarity.choosing import code_in
from grader.similarity.results import Pair
from grader.similarity.works import Code, Origin, Work

_GONE = "There is no such pair. A later comparison may have replaced it."


@dataclass(frozen=True)
class Ranked:
    id: int
    similarity: float
    stands_out: bool
    shares_a_rare_mistake: bool
    first: Side
    second: Side
    is_identical: bool
    remarks: list[str]


@dataclass(frozen=True)
class Ranking:
    items: list[Ranked]
    next_offset: int | None
    total: int
    withheld: int
    """How many more are with work of a course of which you are not staff."""


@dataclass(frozen=True)
class Example:
    """A call that both sides get wrong in the same way."""

    test: str
    code: str
    expected: str
    actual: str
    raised: str


@dataclass(frozen=True)
class PairInFull:
    id: int
    first: Side
    second: Side
    match: Pair
    works: tuple[Work, Work]
    """With the text that the regions' lines are in."""
    about: list[str]
    """For each side: when it was sent, and whose it is."""
    examples: list[Example]
    too_short: bool


def ranking(staff: Viewer, module: Module, offset: int = 0) -> Ranking:
    db = staff.db
    if (comparison := with_a_result(db, module)) is None:
        return Ranking([], None, 0, 0)
    reader, count = Reader(staff, comparison), func.count(AlikePair.id)
    visible = _visible(reader, comparison)
    rows = db.scalars(visible.order_by(AlikePair.position).limit(PAGE_SIZE).offset(offset)).all()
    reader.load(_ids(*rows))
    items = []
    # One whose student has been erased this very moment is left out.
    for row in (row for row in rows if _ids(row) <= reader.works.keys()):
        pair = _match(row).pair
        facts = pair.similarity, pair.stands_out, bool(pair.mistakes)
        items.append(
            Ranked(row.id, *facts, *reader.sides(row), bool(pair.identical), wording.remarks(pair))
        )
    total = db.scalars(visible.with_only_columns(count)).one()
    stored = db.scalars(select(count).filter_by(comparison_id=comparison.id)).one()
    more = offset + PAGE_SIZE if offset + PAGE_SIZE < total else None
    return Ranking(items, more, total, max(0, stored - total))


def folded(items: list[Ranked], start: int) -> list[list[tuple[int, Ranked]]]:
    """Numbered pairs. Those of one text, of which the list says the same, are together."""
    groups: list[list[tuple[int, Ranked]]] = []
    of_side: dict[object, list[tuple[int, Ranked]]] = {}
    for number, pair in enumerate(items, start):
        sides = [side.submission for side in (pair.first, pair.second) if pair.is_identical]
        keys = [(key, pair.similarity, *pair.remarks) for key in sides if key]
        group = next((of_side[key] for key in keys if key in of_side), [])
        groups += [] if group else [group]
        group.append((number, pair))
        of_side |= dict.fromkeys(keys, group)
    return groups


def in_full(staff: Viewer, module: Module, key: int, with_names: bool = False) -> PairInFull:
    return _in_full(staff, module, key, with_names)[1]


def for_a_committee(staff: Viewer, module: Module, key: int) -> str:
    """One HTML file. It has the pair's names, even if marking is anonymous, and nobody else's."""
    comparison, pair = _in_full(staff, module, key, with_names=True)
    course = ", ".join(filter(None, (staff.title, staff.offering.term)))
    title = f"{course}: two solutions to {module.id}, {module.manifest.title}"
    works = {work.id: work for work in pair.works}
    wrong = [_in_words(each) for each in pair.examples]
    # The file shows these notes under the pair, each after its side's name.
    notes = {key: " ".join([about, *wrong]) for key, about in zip(works, pair.about, strict=True)}
    found = replace(totals_of(comparison).found, partly_read=notes)
    file = pages.document(title, found, works, [pair.match])
    # Every TA reads the log, and a name there would outlast the case.
    staff.record(f"downloaded a pair of the comparison of {module.id}")
    return file


def _in_full(
    staff: Viewer, module: Module, key: int, with_names: bool
) -> tuple[Comparison, PairInFull]:
    if (comparison := with_a_result(staff.db, module)) is None:
        raise NotFoundError(_GONE)
    reader = Reader(staff, comparison, with_names)
    if row := staff.db.scalar(_visible(reader, comparison).where(AlikePair.id == key)):
        reader.load(_ids(row))
    if row is None or not _ids(row) <= reader.works.keys():
        raise NotFoundError(_GONE)
    sides, match = reader.sides(row), _match(row)
    codes = [_code(reader, module, row, side) for side in sides]
    if not match.fits(*codes):
        raise ConflictError(
            "The course has changed since this comparison, so the lines that match are no longer "
            "known. Compare again."
        )
    hidden = [reader.submissions[s.submission] for s in sides if s.submission and s.is_anonymous]
    # A copy may have its source's name in it, so each side's names are masked in both.
    mask = Mask(owner.user for sent in hidden for owner in sent.owners)
    first, second = (
        _work(side, _masked(code, mask) if hidden else code)
        for side, code in zip(sides, codes, strict=True)
    )
    pair = match.between(first, second)
    return comparison, PairInFull(
        row.id,
        *sides,
        match=pair,
        works=(first, second),
        about=[_about(reader, side) for side in sides],
        examples=_examples(staff, row, pair, mask),
        too_short=totals_of(comparison).found.too_short,
    )


def _visible(reader: Reader, comparison: Comparison) -> Select[AlikePair]:
    pairs = select(AlikePair).filter_by(comparison_id=comparison.id)
    pairs = pairs.join(Submission, Submission.id == AlikePair.other_id)
    return pairs.where(Submission.course_id.in_(reader.courses)).execution_options(**ALL_COURSES)


def _ids(*rows: AlikePair) -> set[str]:
    return {key for row in rows for key in (row.submission_id, row.other_id)}


def _match(row: AlikePair) -> Match:
    return msgspec.json.decode(row.document, type=Match)


def _code(reader: Reader, module: Module, row: AlikePair, side: Side) -> Code:
    course = reader.staff.course
    if side.submission:
        return code_in(course, module, uploads_of(reader.submissions[side.submission]))
    if side.kind == "reference":
        return known.reference_of(course, module)
    return known.code_of(reader.staff.db.get_one(KnownSolution, row.known_id))


def _masked(code: Code, mask: Mask) -> Code:
    files = enumerate(code.files.items(), 1)
    return Code({neutral_name(number, name): mask.text(text) for number, (name, text) in files})


def _work(side: Side, code: Code) -> Work:
    origin: Origin = "known" if not side.submission else "earlier" if side.course else "current"
    return Work(side.submission or side.kind, side.name, code, origin=origin)


def _about(reader: Reader, side: Side) -> str:
    if not (side.submission and side.sent_at and side.attempt):
        return "It comes with the course." if side.kind == "reference" else "Staff have added it."
    zone = reader.staff.zone
    sent = f"Sent {side.sent_at.astimezone(zone):%a %d %b %Y, %H:%M:%S} ({zone.key})"
    who = ", ".join(each.email + " (dropped)" * each.is_dropped for each in side.students)
    sent += f", as the submission of {who}" * bool(who)
    sent += f", in the course {side.course}" * bool(side.course)
    said = f"{sent}. When it was compared, it was {ATTEMPTS[side.attempt]}."
    problem = reader.problem(side.submission)
    return f"{said} It was compared in part. {problem}" if problem else said


def _examples(staff: Viewer, row: AlikePair, pair: Pair, mask: Mask) -> list[Example]:
    """For each shared mistake, the smallest call that the two are still on record as failing."""
    both = select(StoredSignature).where(StoredSignature.submission_id.in_(_ids(row)))
    both = both.order_by(StoredSignature.submission_id != row.submission_id)
    stored = staff.db.scalars(both, execution_options=ALL_COURSES).all()
    if len(stored) < 2:
        return []
    ours, theirs = map(failures_in, stored)
    same = {test for test, _ in signature(ours).items() & signature(theirs).items()}
    examples = []
    for mistake in pair.mistakes:
        if alike := [test for test in ours if test.name in same and test.name in mistake.tests]:
            test = smallest(alike)
            raised = exception_of(test)
            texts = test.code, test.expected, "" if raised else test.actual, raised
            examples.append(Example(test.name, *map(mask.text, texts)))
    return examples


def _in_words(example: Example) -> str:
    if not (example.raised or example.actual):
        return ""
    outcome = f"raises {example.raised}" if example.raised else f"gives {example.actual}"
    expected = f", where {example.expected} is expected" * bool(example.expected)
    return f"In {example.test}, it {outcome}{expected}."
