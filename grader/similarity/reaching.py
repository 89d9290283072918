"""Keeps the part of a work's graph that is its solution: what the graded names can reach."""

import ast
import difflib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from grader.similarity.graph import IMPORTED, OWN, UNKNOWN, Node, live
from grader.similarity.programs import Program

Graded = Mapping[str, int | None]
"""The names that a solution must define. A function's has its number of parameters."""

_MAX_RIVALS = 12
_BY_TEXT = ("globals()", "eval()", "exec()")
_READING = ("input()", f"{IMPORTED}stdin", f"{IMPORTED}argv", "readline()", "read()")
_LOOPS = ("for", "while")
_CHECKS = ("if", "equal", "less", "len()", "logic", "raise")
_ENDS = ("return", "print()")
_WORDING = ("print()", "format", "str()", "repr()", "end=", "sep=")


@dataclass(frozen=True)
class Doubt:
    """More of a work's functions could stand for the missing names than there are of those."""

    missing: frozenset[str]
    rivals: list[str]


def live_graph(
    trees: Mapping[str, ast.Module], graded: Graded, known: Collection[str]
) -> tuple[list[Node], Doubt | None]:
    """`known` are the names that the course uses. With none `graded`, any name may be one."""
    program = Program(trees)
    roots, entries, doubt = _roots(program, graded, known)
    if any(each.label in _BY_TEXT for each in live(roots)):
        roots += [node for _, node in program.named if node.label == OWN]
    nodes = set(live(roots))
    roots += [p for each in program.asides.values() for p in each if not _only_shows(p, nodes)]
    nodes = set(live(roots))
    for function in dict.fromkeys(each for root in roots for each in (root, *root.keeps)):
        roots += _unfinished(program, function, nodes)
    helpers = {f: parameters for f, parameters in program.parameters_of.items() if f not in entries}
    return _inlined(live(roots), helpers), doubt


def _roots(
    program: Program, graded: Graded, known: Collection[str]
) -> tuple[list[Node], set[Node], Doubt | None]:
    """Where the solution begins, and those of them that the tests would call."""
    entries = [node for name, node in program.named if name in known or name in graded]
    missing = {name: graded[name] for name in graded.keys() - dict(program.named).keys()}
    effects = [each for file in program.files for each in file.keeps]
    # A script reads its input itself, and its prints are its answer.
    on_import = [each for each in effects if not _is_under_main(each)]
    lacks_all = len(missing) == len(graded)
    if any(each.label in _READING for each in live(effects if lacks_all else on_import)):
        return entries + effects, {*entries}, None
    stand_ins = _stand_ins(program, {*entries}, missing) if missing else {}
    entries += stand_ins
    if not (graded and entries):
        return [*(node for _, node in program.named), *effects], {*entries}, None
    is_in_doubt = len(missing) < len(stand_ins) <= _MAX_RIVALS and None not in missing.values()
    doubt = Doubt(frozenset(missing), list(stand_ins.values())) if is_in_doubt else None
    return entries + [each for each in on_import if each.label != "print()"], {*entries}, doubt


def _stand_ins(program: Program, entries: set[Node], missing: Graded) -> dict[Node, str]:
    """What may be the missing names, renamed or misspelt."""
    others = {node: name for name, node in program.named if node not in entries}
    if None in missing.values():
        # Of a class, a method or a variable, nothing is known to tell it by.
        return {node: name for node, name in others.items() if _is_defined(node)}
    others = {node: name for node, name in others.items() if node.label == OWN}
    fitting = {
        node: name
        for node, name in others.items()
        if _may_take(program.parameters_of.get(node), missing.values())
        or difflib.get_close_matches(name[:100].lower(), missing, cutoff=0.8)
    }
    if not (fitting or entries):
        fitting = others
    called = {
        each
        for function, body in program.bodies.items()
        for node in body
        for each in node.inputs
        if each is not function
    }
    outermost = {node: name for node, name in fitting.items() if node not in called}
    return outermost if len(outermost) >= len(missing) else fitting


def _is_defined(node: Node) -> bool:
    if node.label == "field":
        return any(each.label == OWN for each in node.keeps)
    return not node.label.startswith(IMPORTED)


def _may_take(parameters: list[Node] | None, counts: Collection[int | None]) -> bool:
    if parameters is None:
        return False
    required = sum(not each.keeps for each in parameters)
    return any(count in counts for count in range(required, len(parameters) + 1))


def _is_under_main(effect: Node) -> bool:
    guard = effect.guard
    while guard:
        if any(each.label == f"{IMPORTED}__name__" for t in guard.inputs for each in t.inputs):
            return True
        guard = guard.guard
    return False


def _only_shows(aside: Node, nodes: set[Node]) -> bool:
    """Whether a print has nothing of its own but words, as one for debugging."""
    seen: set[Node] = set()
    for node in (parts := [aside]):
        if (node := node.resolved()) in nodes or node in seen or node.constant is not UNKNOWN:
            continue
        seen.add(node)
        if node.label in _WORDING:
            parts += [*node.inputs, *filter(None, [node.guard])]
        elif not node.label.startswith(("parameter", "except")):
            return False
    return True


def _unfinished(program: Program, function: Node, nodes: set[Node]) -> list[Node]:
    """What a function makes of its arguments, if it then fails to return that."""
    body = program.bodies.get(function, [])
    labels = {node.label for node in body if node in nodes}
    if labels.difference(_CHECKS, _ENDS):
        return []
    derived = set(program.parameters_of.get(function, ()))
    for node in body:
        if node.guard in derived or not derived.isdisjoint(node.inputs):
            derived.add(node)
    work = [node for node in body if node in derived]
    if labels.difference(_ENDS) and not any(node.label in _LOOPS for node in work):
        return []
    if not (work or labels or any(node.label == "store" for node in body)):
        work = body
    return [node for node in work if node.label != "print()"]


def _inlined(nodes: list[Node], helpers: dict[Node, list[Node]]) -> list[Node]:
    """A helper that is used once is joined to its call, as if it had never been extracted."""
    uses = Counter(each for node in nodes for each in node.inputs if each in helpers)
    gone: set[Node] = set()
    for call in [node for node in nodes if node.label == "call"]:
        function, *arguments = call.inputs
        is_recursive = call.place.scope == function.place.scope
        if uses[function] == 1 and not is_recursive and len(arguments) == len(helpers[function]):
            same = list(zip(helpers[function], arguments, strict=True))
            returns = [each for each in function.keeps if each.label == "return"]
            if len(returns) == 1:
                same.append((call, returns[0].inputs[0]))
                gone.update([function, *returns])
            for node, value in same:
                if value.resolved() is not node:
                    node.same_as = value
    kept = [node for node in nodes if not node.same_as]
    for node in kept:
        node.inputs = [each.resolved() for each in node.inputs]
    used = {each for node in kept for each in node.inputs}
    return [node for node in kept if node in used or node not in gone]
