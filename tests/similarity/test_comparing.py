import re
from dataclasses import replace

import msgspec
import pytest

from grader.similarity import pages, wording
from grader.similarity.comparing import compare
from grader.similarity.results import Comparison, Region, SharedMistake
from grader.similarity.works import Code, Task, mistakes_in
from tests.similarity import corpus
from tests.similarity.corpus import compared, independent, stub, work
from tests.support.canned import MARKUP, canned
from tests.support.first_course import class_of

ORIGINAL, *OTHERS = independent("maze")
HONEST = [work(f"honest {number}", source) for number, source in enumerate(OTHERS)]
# A little below what the benchmark measures, and above either of the tools beside it.
LEAST_PRECISION = {"maze": 0.93, "ledger": 0.91, "calculator": 0.82}


def ring(size, **more):
    return [work(f"ring {number:02}", ORIGINAL, **more) for number in range(size)]


def named(comparison, least=0.8):
    return [(pair.first, pair.second) for pair in comparison.pairs if pair.similarity > least]


@pytest.mark.parametrize("task", corpus.TASKS)
def test_copies_rank_above_independent_solutions(task):
    found = corpus.programs(task, "held-out-*")
    scored, true = corpus.scores(task, found), corpus.copies(found)
    assert corpus.average_precision(scored, true) > LEAST_PRECISION[task]
    assert min(scored[pair] for pair, level in true.items() if level <= 2) > 0.9


@pytest.mark.parametrize(("size", "honest"), [(2, 0), (2, 1), (3, 2), (5, 0), (5, 5), (10, 8)])
def test_a_ring_stands_out_in_a_class_of_any_size(size, honest):
    pairs = compared("maze", ring(size) + HONEST[:honest]).pairs
    count = size * (size - 1) // 2
    assert all(p.similarity > 0.9 and p.stands_out and p.first[:4] == "ring" for p in pairs[:count])
    assert len(pairs) >= count and not any(pair.stands_out for pair in pairs[count:])


def test_two_independent_solutions_are_not_alike_even_alone():
    assert named(compared("maze", HONEST[:2]), 0.4) == []


def test_what_most_of_the_class_has_does_not_count_and_that_is_said():
    found = compared("maze", [*ring(20), *HONEST, work("copy", OTHERS[0])])
    assert named(found, 0.4) == [("copy", "honest 0")]
    assert list(wording.exceptions(found)["Too common to tell"]) == [each.id for each in ring(20)]


def test_whoever_is_not_compared_is_named():
    sources = {
        "stub": stub("maze"),
        "renamed": stub("maze").replace("rows", "lines"),
        "prose": "This is not Python at all.\n" * 100,
        "deep": "x = " + "1 + " * 2000 + "1",
    }
    found = compared("maze", [work(*each) for each in sources.items()])
    assert (found.pairs, found.compared) == ([], 0)
    assert found.not_compared == {
        "stub": "It has no code beyond the stub.",
        "renamed": "It has no code beyond the stub.",
        "prose": "solution.py could not be read as Python.",
        "deep": "It nests too deep to be read.",
    }


def test_own_attempts_are_no_pair_and_do_not_make_code_common():
    attempts = ring(20, owners=frozenset({"ann"}))
    team = work("team", ORIGINAL, owners=frozenset({"ann", "bo"}))
    found = compared("maze", [*attempts, team, work("cy", ORIGINAL), *HONEST])
    assert named(found) == [("cy", "ring 00"), ("cy", "team")]


def test_every_pair_has_a_current_work_first():
    old = [work("a", ORIGINAL, origin="earlier"), work("b", ORIGINAL, origin="known")]
    assert named(compared("maze", [*old, work("now", ORIGINAL)])) == [("now", "a"), ("now", "b")]


def test_a_short_task_is_too_short_to_tell_and_its_list_is_bounded():
    sources = [each["source"] for each in class_of("dedupe")]
    works = [work(str(n), source) for n, source in enumerate(sources * 3 + sources[:1] * 200)]
    found = compare(Task({}), works, most=10)
    assert found.too_short and wording.TOO_SHORT in wording.warnings(found)
    assert (
        len(found.pairs) == 10 and found.more_pairs and not any(p.stands_out for p in found.pairs)
    )
    assert not compared("maze", HONEST).too_short


def test_a_somewhat_longer_task_is_too_short_where_nearly_everyone_has_a_close_partner():
    sources = [each["source"] for each in class_of("digits")]
    works = [work(str(n), source) for n, source in enumerate(sources * 2)]
    assert compare(Task({}), works).too_short
    assert not compare(Task({}), works[: len(sources) + 10]).too_short


def short_class(**more):
    task = Task({"solution.py": "def search(x, seq):\n    raise NotImplementedError"})
    sources = {str(n): each["source"] for n, each in enumerate(class_of("search"))} | more
    return compare(task, [work(*each) for each in sources.items()])


@pytest.mark.parametrize("number", [0, 2])
def test_a_short_copy_ranks_first_though_its_function_is_renamed_among_unused_ones(number):
    unused = "def spare(a, b):\n    return [a * k % 7 for k in range(b) if k > a]\n"
    copy = unused + class_of("search")[number]["source"].replace("search", "find")
    first = short_class(copy=copy).pairs[0]
    assert (first.first, first.second) == (str(number), "copy")


def test_a_whole_program_says_more_the_fewer_have_it():
    source = class_of("search")[2]["source"]
    pair, group = (short_class(**dict.fromkeys(names, source)).pairs[0] for names in ("a", "abcde"))
    assert pair.similarity > 0.8 > group.similarity


def test_only_a_rare_mistake_is_evidence():
    works = [replace(each, mistakes={"common": "x"}) for each in HONEST]
    about = frozenset({"honest 0", "honest 1"})
    (before,) = compared("maze", works, about=about).pairs
    works[:2] = [replace(each, mistakes={"common": "x", "rare": "y"}) for each in works[:2]]
    works[2] = replace(works[2], mistakes={"rare": "another answer"})
    (after,) = compared("maze", works, about=about).pairs
    assert (before.mistakes, after.mistakes) == ([], [SharedMistake(["rare"], others=0)])
    assert after.similarity > before.similarity


def test_unwritten_code_is_no_mistake():
    report = canned("base_wrong")
    unwritten = [replace(test, raised="NotImplementedError") for test in report.tests]
    assert mistakes_in(report) and not mistakes_in(replace(report, tests=unwritten))


def test_the_result_can_be_stored_and_does_not_depend_on_order():
    works = ring(3) + HONEST
    found = compared("maze", works)
    assert found == compared("maze", works[::-1])
    assert found == msgspec.json.decode(msgspec.json.encode(found), type=Comparison)


FIRST = "def f(a):\n    b = a.split(',')[2:]\n    # why\n    return sorted(b)[-1].strip()\n"
SECOND = "def g(a, n):\n    for x in a:\n        print(x % n, end='')\n"
DEAD = FIRST.replace("# why", "unused = 3")


def test_regions_follow_moved_functions_and_leave_out_dead_code():
    (pair,) = compare(Task({}), [work("a", FIRST + SECOND), work("b", SECOND + DEAD)]).pairs
    assert pair.first_regions == [
        Region("solution.py", 1, 4, 1, rare_lines=[1, 2, 4]),
        Region("solution.py", 5, 7, 2, rare_lines=[5, 6, 7]),
    ]
    spans = [(each.first_line, each.last_line, each.match) for each in pair.second_regions]
    assert spans == [(1, 3, 2), (4, 5, 1), (7, 7, 1)]


def chain(name, changed=()):
    """Each line takes the value of the one before, so a change reaches their fingerprints."""
    steps = [f"    x = x.step{n}({n + 100 * (n in changed)})\n" for n in range(60)]
    return work(name, f"def f(x):\n{''.join(steps)}    return x\n")


@pytest.mark.parametrize("size", [11, 40])
def test_one_line_beyond_the_solution_of_the_class_is_counted_and_shown_as_one(size):
    two = chain("a", [7]), chain("b", [7])
    found = compare(Task({}), [*two, *(chain(f"s{n}") for n in range(size))], about=frozenset("ab"))
    (pair,) = found.pairs
    assert found.with_one_solution == size + 2 and not pair.stands_out
    assert wording.findings(pair, *two) == [
        "1 of the 62 matching lines is in no other submission. "
        "The other 61 are common in the class.",
        "The files that were compared are identical.",
        "Both are mostly the solution that nearly all of the class has.",
    ]
    marks = re.findall(r'label="(\w+)">.</span><span[^>]*>(\d+)', pages.side_by_side(pair, *two))
    assert marks == [("rare" if n == 9 else "common", str(n)) for n in range(1, 63)] * 2


def test_several_rare_lines_stand_out_in_a_class_of_one_solution():
    three = [chain(name, range(5)) for name in "abc"]
    pair = compare(Task({}), [*three, *(chain(f"s{n}") for n in range(30))]).pairs[0]
    assert pair.stands_out and pair.has_the_one_solution
    said = wording.findings(pair, *three[:2])[0]
    assert said.startswith("5 of the 62 matching lines are in at most 1 other submission.")


def test_a_class_of_many_solutions_is_not_said_to_have_one():
    assert not compared("maze", ring(10) + HONEST[:8]).with_one_solution


@pytest.mark.parametrize(
    ("code", "identical"),
    [
        (Code({"mine.py": FIRST}), "files"),
        (Code({"mine.ipynb": FIRST}), "code cells"),
        (Code({"mine.py": FIRST + "# mine"}), ""),
        (Code({"mine.py": FIRST}, "util.py is not text."), ""),
    ],
)
def test_identical_is_said_only_of_what_is(code, identical):
    (pair,) = compare(Task({}), [work("a", FIRST), replace(work("b", ""), code=code)]).pairs
    assert pair.identical == identical


def test_pages_keep_text_as_text_and_need_nothing_else():
    works = {name: work(name, f"{ORIGINAL}\n# {MARKUP}") for name in (MARKUP, "bo")}
    found = compared("maze", list(works.values()))
    sides = pages.side_by_side(found.pairs[0], *works.values())
    whole = pages.document(MARKUP, found, works)
    assert "style" not in sides and sides in whole.replace("pair-1-", "pair-")
    assert not re.search("<script|<link|src=|url\\(", whole)
    targets = set(re.findall('href="(.*?)"', whole))
    assert targets and targets == {f"#{key}" for key in re.findall('<div[^>]* id="(.*?)"', whole)}


def test_a_long_work_shows_its_regions():
    works = [work("a", "# filler\n" * 5000 + FIRST), work("b", FIRST)]
    sides = pages.side_by_side(compare(Task({}), works).pairs[0], *works)
    assert ">5004<" in sides and sides.count("filler") == 3 and "not shown" in sides
