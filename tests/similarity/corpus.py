"""Model-written solutions to three tasks, with disguised copies that are model-labelled."""

import itertools
import tomllib

from grader.similarity.comparing import compare
from grader.similarity.works import Code, Task, Work
from tests.support.paths import DATA

FOLDER = DATA / "copying"
TASKS = ("maze", "ledger", "calculator")


def stub(task):
    return (FOLDER / task / "stub.py").read_text()


def programs(task, files="*"):
    """By name. A copy has `copies` and `level`."""
    every = (tomllib.loads(f.read_text())["programs"] for f in sorted(FOLDER.glob(f"{files}.toml")))
    return {each["name"]: each for each in itertools.chain(*every) if each["task"] == task}


def independent(task, files="tuning"):
    return [each["source"] for each in programs(task, files).values() if "copies" not in each]


def copies(found):
    """Each true pair with its level."""
    return {frozenset((n, p["copies"])): p["level"] for n, p in found.items() if "copies" in p}


def work(name, source, **more):
    return Work(name, name, Code({"solution.py": source}), **more)


def compared(task, works, **options):
    return compare(Task({"solution.py": stub(task)}), works, **options)


def scores(task, found):
    works = [work(name, each["source"]) for name, each in found.items()]
    return {frozenset((p.first, p.second)): p.similarity for p in compared(task, works).pairs}


def ranks(scored, true):
    """Each listed true pair's place, from 1. In a tie the true pair comes last."""
    order = sorted(scored, key=lambda pair: (-scored[pair], pair in true))
    return {pair: rank for rank, pair in enumerate(order, 1) if pair in true}


def average_precision(scored, true):
    return sum(n / rank for n, rank in enumerate(ranks(scored, true).values(), 1)) / len(true)
