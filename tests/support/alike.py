"""Solutions to the toy course's first module that are long enough to compare."""

from dataclasses import replace

from grader.classroom.copying.stored import Match, Totals, as_text
from grader.classroom.jobs.comparer import Comparer
from grader.classroom.storage.scope import confine, find_offering
from grader.classroom.storage.tables import (
    AlikePair,
    Attempt,
    ComparedCourse,
    ComparedWork,
    Comparison,
    KnownSolution,
    Submission,
    now,
)
from grader.classroom.submissions.listing import uploads_of
from grader.similarity.results import Pair
from grader.similarity.works import Code
from tests.support.canned import CannedGrader, canned
from tests.support.toy import send_base

PATH = "/api/v1/modules/base/similarity"
PAGE = "/dashboard/modules/base/similarity"

SCANNER = """\
def split(text):
    words, start, depth = [], None, 0
    for place, letter in enumerate(text + " "):
        depth += (letter == "(") - (letter == ")")
        if letter in " \\t\\n" and depth <= 0:
            if start is not None:
                words.append(text[start:place])
            start = None
        elif start is None:
            start = place
    return words
"""
DISGUISED = (
    "# My own way\n\n"
    + SCANNER.replace("words", "found").replace("start", "since").replace("letter", "c")
    + "\n\ndef unused(n):\n    return n * 7\n"
)
CUTTER = """\
def split(text):
    pieces = ()
    rest = text.strip()
    while len(rest) != 0:
        head, _, rest = rest.partition(" ")
        rest = rest.lstrip()
        pieces = pieces + (head.rstrip(","),)
    return [piece for piece in pieces if piece.isprintable()]
"""
WRONG = "# It is graded as wrong.\n"


class _Lenient(CannedGrader):
    def grade(self, request):
        is_wrong = any(WRONG.encode() in file.content for file in request.uploads)
        return replace(canned("base_wrong" if is_wrong else "base"), seed=request.seed)


def grade_anything(site):
    """From now on, a canned site passes whatever is sent to `base`, unless it has `WRONG`."""

    site.jobs.grader = _Lenient
    return site


def student_with(site, name, *codes, email=None):
    """Their client, with the ids of what they have `sent`."""
    student = site.new_client(name=name, email=email)
    student.sent = [send_base(student, code).json()["id"] for code in codes]
    return student


def compare(site, staff=None, **asked):
    """On a canned site, which has no worker. Returns the pairs."""
    staff = staff or site.instructor
    assert (started := staff.post(PATH, json=asked)).status_code == 202, started.text
    Comparer(site.service, "a worker").take_next()
    state = staff.get(PATH).json()
    assert (state["running_since"], state["problem"]) == (None, "")
    return staff.get(f"{PATH}/pairs").json()["items"]


def names_in(pairs):
    return {frozenset((pair["first"]["name"], pair["second"]["name"])) for pair in pairs}


def results_in(site):
    tables = ("comparisons", "compared_works", "alike_pairs")
    return repr([site.query(f"SELECT * FROM {table}") for table in tables])


def leave_a_comparison(site, submission, words="Close."):
    """Leaves a row in each table of comparisons, with no worker. `words` is in their texts."""
    with site.sessions().begin() as db:
        confine(db, find_offering(db, site.slug))
        (file,) = uploads_of(db.get_one(Submission, submission))
        codes = Code({file.name: file.content.decode()}), Code({"base.py": f"# {words}\n{SCANNER}"})
        known = KnownSolution(module="base", name=words, document=as_text(codes[1]))
        done = Comparison(module="base", finished_at=now(), document=as_text(Totals()))
        db.add_all([known, done])
        db.flush()
        its = {"comparison_id": done.id, "submission_id": submission}
        match = as_text(Match.of(Pair("", "", 0.5), *codes))
        pair = AlikePair(**its, position=0, other_id=submission, known_id=known.id, document=match)
        work = ComparedWork(**its, attempt=Attempt.COUNTED, is_compared=True, problem="")
        db.add_all([pair, work, ComparedCourse(comparison_id=done.id)])
        db.flush()
        return {"pair_id": pair.id, "known_id": known.id}
