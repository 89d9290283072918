"""Reduces a work to fingerprints: a hash of each small piece of its graph, with where that is."""

import ast
import math
import re
import zlib
from array import array
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from grader.errors import InvalidSubmissionError
from grader.similarity.graph import Node, Place
from grader.similarity.programs import Function
from grader.similarity.reaching import Doubt, Graded, live_graph
from grader.similarity.repair import repaired_tree
from grader.similarity.works import Code, Task
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.trees import statements_in

_DEPTH = 3
_MAX_NODES = 30_000
_WITHOUT_A_VALUE = re.compile(r"\s*+((else|try|finally):|continue|return( None)?)?\s*+(#.*)?")


@dataclass(frozen=True)
class Stub:
    graded: Graded = field(default_factory=dict)
    known: frozenset[str] = frozenset()
    hashes: frozenset[int] = frozenset()


@dataclass
class Fingerprints:
    hashes: "array[int]" = field(default_factory=lambda: array("q"))
    owners: "array[int]" = field(default_factory=lambda: array("i"))
    """For each hash, the index of its place."""
    places: list[Place] = field(default_factory=list)
    """In the order of the text."""
    adjoins: list[bool] = field(default_factory=list)
    """For each place, whether only comments and the like lie between it and the one before."""
    left_out: str = ""
    doubt: Doubt | None = None


def stub_of(task: Task) -> Stub:
    trees, _ = _trees(task.stubs)
    nodes = statements_in(each for tree in trees.values() for each in tree.body)
    defined = [node for node in nodes if isinstance(node, Function | ast.ClassDef)]
    unwritten = {node.name for node in defined if _is_unwritten(node)}
    known = frozenset(node.name for node in defined)
    # A student's work lacks the given files, so each file is also read without the others.
    graphs = [live_graph(some, {}, known) for some in (trees, *({f: trees[f]} for f in trees))]
    hashes = {value for graph, _ in graphs for value, _ in _pieces(graph)}
    functions = [
        each for tree in trees.values() for each in tree.body if isinstance(each, Function)
    ]
    counts = {each.name: len(each.args.posonlyargs + each.args.args) for each in functions}
    graded = {name: counts.get(name) for name in sorted(task.graded | unwritten)}
    return Stub(graded, known, frozenset(hashes))


def fingerprints(code: Code, stub: Stub) -> Fingerprints:
    """With the stub's among them. Raises InvalidSubmissionError if there can be none."""
    found = _within_limits(code, stub.graded, stub.known)
    # Where the graded names reach nothing new, the work may be elsewhere in the file.
    is_all_given = stub.hashes.issuperset(found.hashes)
    return _within_limits(code, {}, stub.known) if is_all_given else found


def settled(code: Code, stub: Stub, doubt: Doubt, usual: Mapping[int, int]) -> Fingerprints:
    """With the rivals closest to the class's work. `usual` says how many have each hash."""
    present = {name: count for name, count in stub.graded.items() if name not in doubt.missing}

    def with_only(names: list[str]) -> Fingerprints:
        return _within_limits(code, present | dict.fromkeys(names), stub.known)

    def likeness(name: str) -> float:
        hashes = set(with_only([name]).hashes) - stub.hashes
        return sum(math.log1p(usual.get(each, 0)) for each in hashes) / math.sqrt(len(hashes) + 1)

    return with_only(sorted(doubt.rivals, key=likeness, reverse=True)[: len(doubt.missing)])


def _within_limits(code: Code, graded: Graded, known: Collection[str]) -> Fingerprints:
    mebibytes = sum(map(len, code.files.values())) / 2**20
    limit = Limit(1 + 15 * mebibytes, 128 + 768 * mebibytes)
    try:
        return limited(limit, _fingerprints, code.files, graded, known)
    except TooCostlyError as error:
        raise InvalidSubmissionError("It takes too much time or memory to read.") from error
    except RecursionError as error:
        raise InvalidSubmissionError("It nests too deep to be read.") from error


def _is_unwritten(node: Function | ast.ClassDef) -> bool:
    match node.body[-1]:
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False


def _trees(texts: dict[str, str]) -> tuple[dict[str, ast.Module], str]:
    trees, notes = {}, []
    for file, text in texts.items():
        try:
            trees[file], lines = repaired_tree(text)
        except (SyntaxError, ValueError):
            notes.append(f"{file} could not be read as Python.")
            continue
        if lines:
            listed = ", ".join(map(str, lines[:10])) + (" and more" if lines[10:] else "")
            notes.append(f"{file}: lines with a syntax error were left out: {listed}.")
    return trees, " ".join(notes[:5])


def _fingerprints(texts: dict[str, str], graded: Graded, known: Collection[str]) -> Fingerprints:
    trees, left_out = _trees(texts)
    nodes, doubt = live_graph(trees, graded, known)
    if len(nodes) > _MAX_NODES:
        raise InvalidSubmissionError(f"It has more than {_MAX_NODES:,} operations.")
    pieces = sorted({(place, value) for value, place in _pieces(nodes) if place.first_line})
    found = Fingerprints(left_out=left_out, doubt=doubt)
    lines = {file: text.split("\n") for file, text in texts.items()}
    before = Place("", 0, 0, 0)
    for place, value in pieces:
        if place != before:
            between = lines[place.file][before.last_line : place.first_line - 1]
            is_near = place.scope == before.scope
            found.adjoins.append(is_near and all(map(_WITHOUT_A_VALUE.fullmatch, between)))
            found.places.append(before := place)
        found.hashes.append(value)
        found.owners.append(len(found.places) - 1)
    return found


def _pieces(nodes: list[Node]) -> Iterator[tuple[int, Place]]:
    """Each node with its inputs, to each depth; with each input alone; and with its guard.

    Shallow pieces survive a rewrite nearby, and deep ones are rare. Only numbers are given to
    `hash`, since that of a text changes from one run to the next.
    """
    labels = shapes = {node: zlib.crc32(node.label.encode()) for node in nodes}
    for depth in range(_DEPTH):
        deeper = {}
        for node in nodes:
            inputs = [shapes[each] for each in node.inputs]
            ordered = inputs if node.is_ordered else sorted(inputs)
            deeper[node] = hash((labels[node], *ordered))
            yield deeper[node], node.place
            if depth and len(inputs) > 1:
                for index, each in enumerate(inputs):
                    yield hash((0, labels[node], index * node.is_ordered, each)), node.place
            if depth and node.guard:
                yield hash((1, shapes[node], shapes[node.guard])), node.place
        shapes = deeper
