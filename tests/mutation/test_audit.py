import json

import pytest

from grader.course.loading import load_course
from grader.mutation.audit import Auditor
from grader.mutation.generator import generate
from grader.mutation.kill_search import KillSearch
from tests.support.commands import run_command
from tests.support.courses import COURSE, QR, RV, copy_course
from tests.support.speeds import sweep

REFERENCE = "reference/M07.0/python/tinyllm/prob/rv.py"
MARKS = "mutants/M07.0/equivalent.toml"
NO_NEGATIVES = ("reference/M07.0/test_rv.py", "    check_refuses(-1)\n", "")


def audit(pool, folder, *edits, depth="first kill"):
    course = load_course(copy_course(folder, edits=edits))
    return Auditor(course, course.module(RV.id), pool).audit(2, True, lambda *_: None, depth)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "module", [(pytest.param if m is RV else sweep)(m, id=m.id) for m in COURSE.modules.values()]
)
def test_the_bundled_course_is_sound(pool, module):
    done = run_command("grader", "audit", module.id, "--json", "--seeds", 2, "--no-compare")
    document = json.loads(done.stdout)
    assert (done.returncode, document["sound"]) == (0, True), done.stdout[:2000]
    [audited] = document["modules"]
    assert [row["verdict"] for row in audited["named"]] == ["killed"] * len(module.mutants)
    assert sum(row["verdict"] == "killed" for row in audited["generated"]) > (90 * (module is QR))


@pytest.mark.exhaustive
def test_a_gap_in_the_catalog_is_shown_as_a_diff(pool, tmp_path):
    edit = ("reference/M03.3/test_qr.py", "(0, 3), (3, 0), (0, 0), ", "")
    course = copy_course(tmp_path, edits=[edit])
    done = run_command("grader", "audit", QR.id, "--course", course, "--seeds", 1, "--no-compare")
    assert done.returncode == 1 and done.stdout.startswith("UNSOUND M03.3")
    assert "  - if rows < 1 or cols < 1:\n  + if rows < 1 and cols < 1:" in done.stdout


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ((REFERENCE, "2 * math.pi", "3 * math.pi"), "The reference fails test_first_draws"),
        (
            (
                "mutants/M07.0/s05.toml",
                "test_no_draws_and_negative_counts",
                "test_matches_box_muller",
            ),
            "s05 survives test_matches",
        ),
        (("mutants/M07.0/s01.toml", "math.log(u1)", "math.log(u1"), "s01 does not compile"),
        (("mutants/M07.0/s01.toml", '"log_of_u1"', '"sine_first"'), "s01 is diagnosed as nothing"),
        (("mutants/M07.0/s01.toml", '"log_of_u1"', '"raises"'), "The stub is suspected of s01"),
        ((MARKS, "raise ValueError(None)", "pass"), "there is no such mutant"),
    ],
)
def test_what_makes_a_catalog_unsound(pool, tmp_path, edit, problem):
    result = audit(pool, tmp_path, edit, depth="first kill" if MARKS in edit else "no mutants")
    assert not result.sound and problem in result.problems[0]


def test_a_changed_input_is_seen_without_copy_back(pool, tmp_path):
    course = load_course(
        copy_course(tmp_path, edits=[("reference/M03.3/module.toml", ", copy_back = true", "")])
    )
    s06 = course.module(QR.id).mutants[5]
    assert Auditor(course, course.module(QR.id), pool)._check_named(s06).fate == "killed"


def test_a_mark_survives_unrelated_edits(pool, tmp_path):
    result = audit(pool, tmp_path, (REFERENCE, "import math\n", "import math\n\nUNUSED = 1\n"))
    assert result.sound
    assert [m.new for m, j in result.generated if j.fate == "equivalent"] == [
        "raise ValueError(None)"
    ]


def test_the_cache_answers_only_while_the_catalog_is_unchanged(pool, tmp_path, monkeypatch):
    first = audit(pool, tmp_path / "first")
    judged = []
    judge = KillSearch.judge
    monkeypatch.setattr(KillSearch, "judge", lambda *given: judged.append(given) or judge(*given))
    assert audit(pool, tmp_path / "same").generated == first.generated
    assert not judged
    audit(pool, tmp_path / "changed", NO_NEGATIVES)
    assert {mutant.id for _, mutant in judged} == {mutant.id for mutant, _ in first.generated}


def test_strykers_format_locates_each_mutant(pool):
    document = json.loads(
        run_command("grader", "audit", RV.id, "--format", "stryker", "--seeds", 1).stdout
    )
    (file,) = document["files"].values()
    (tests,) = document["testFiles"].values()
    assert document["schemaVersion"] == "2"
    lines = file["source"].splitlines(keepends=True)

    def applied(row):
        start, end = (
            len("".join(lines[: at["line"] - 1])) + at["column"] - 1
            for at in (row["location"]["start"], row["location"]["end"])
        )
        return (file["source"][:start] + row["replacement"] + file["source"][end:]).encode()

    expected = [mutant.source for mutant in (*RV.mutants, *generate(RV.reference))]
    assert list(map(applied, file["mutants"])) == expected
    assert {row["status"] for row in file["mutants"]} <= {"Killed", "Timeout", "Ignored"}
    killers = {name for row in file["mutants"] for name in row["killedBy"]}
    assert killers and killers <= {test["id"] for test in tests["tests"]}
