import pytest
import tomli_w

from grader.authoring.first_mutants import first_mutants
from grader.authoring.mutant_titles import title_of
from grader.course.loading import course_from
from grader.mutation.audit import Audit
from grader.mutation.generator import generate_for
from grader.mutation.kill_search import Fate, Judgement
from tests.support.courses import one_module

REFERENCE = """
def total(prices, tip=2):
    due = 7
    for price in prices[1:]:
        if price > 0:
            due += _taxed(price)
    due = due * 3
    return due + tip

def _taxed(price):
    return price * 1.25

class Till:
    def ring(self): self.open = True
"""
COURSE = one_module(REFERENCE, "from solution import total, Till\ndef test_it(): total([]), Till()")
MODULE = COURSE.module("m")


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ("due = 7", "due = 8", "A wrong number early in total"),
        ("due * 3", "due / 3", "Wrong arithmetic late in total"),
        ("tip=2", "tip=3", "A wrong number in a default of total"),
        ("[1:]", "[2:]", "A wrong number in an index in total"),
        ("> 0", ">= 0", "A wrong comparison in a condition in total"),
        ("due +=", "due =", "An overwritten value midway through total"),
        ("1.25", "None", "A missing value in the result of total"),
        ("True", "False", "A wrong truth value in Till.ring"),
    ],
)
def test_a_title_has_the_kind_and_the_place(old, new, title):
    mutant = REFERENCE.replace(old, new).encode()
    assert title_of(MODULE.parts[0], mutant, ()) == title
    assert title_of(MODULE.parts[0], mutant, {title, f"{title} (2)"}) == f"{title} (3)"


def test_renewing_leaves_no_two_titles_alike_and_keeps_an_authors():
    def earlier(title, new):
        edits = [{"old": "due = 7", "new": new}]
        manifest = {"title": title, "hint": "H", "killed_by": ["test_it"], "edits": edits}
        return tomli_w.dumps(manifest).encode()

    files = COURSE.files | {
        "mutants/m/g01.toml": earlier("A small mistake in total", "due = 5"),
        "mutants/m/g02.toml": earlier("A small mistake in total", "due = 6"),
        "mutants/m/g03.toml": earlier("No base fee", "due = 0"),
    }
    module = course_from(files).module("m")
    killed = [(each, Judgement(Fate.KILLED, "test_it")) for each in generate_for(module)]
    files |= first_mutants(Audit(module, 1, [], generated=killed), [*module.mutants], files)
    titles = [mutant.manifest.title for mutant in course_from(files).module("m").mutants]
    assert len(set(titles)) == 8
    early = "A wrong number early in total"
    assert titles[:3] == [early, f"{early} (2)", "No base fee"]
