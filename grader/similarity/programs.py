"""Makes one graph of a work's files, and keeps the part that the graded names can reach."""

import ast
from collections import ChainMap, Counter, deque
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from grader.similarity.expressions import IMPORTED, Frame, Names
from grader.similarity.graph import OWN, Node, live
from grader.similarity.statements import Statements
from grader.submission.file_names import import_name
from grader.submission.trees import walk

Function = ast.FunctionDef | ast.AsyncFunctionDef


def live_graph(
    trees: Mapping[str, ast.Module], graded: Collection[str], known: Collection[str]
) -> list[Node]:
    """`known` are the names that the course uses. Without all the `graded`, any name may be one."""
    program = _Program(trees)
    for file in trees:
        program.read(file)
    program.read_functions()
    named = [(name, node) for names in program.files.values() for name, node in names.items()]
    named += program.members.items()
    is_whole = bool(graded) and {name for name, _ in named}.issuperset(graded)
    if not is_whole or program.finds_globals_by_text:
        roots = [*(node for _, node in named), *program.files]
    else:
        roots = [node for name, node in named if name in known or name in graded]
        roots += [each for file in program.files for each in file.keeps if not _is_demo(each)]
    nodes = set(live(roots))
    # A function that lacks its `return` is still all that its student has written.
    for function in [each for root in roots for each in (root, *root.keeps)]:
        if nodes.isdisjoint(body := program.bodies.get(function, ())):
            roots += body
    helpers = program.parameters_of.keys() - {n for name, n in named if name in {*known, *graded}}
    return _inlined(live(roots), {each: program.parameters_of[each] for each in helpers})


def _is_demo(effect: Node) -> bool:
    guard = effect.guard
    while guard:
        if any(each.label == f"{IMPORTED}__name__" for t in guard.inputs for each in t.inputs):
            return True
        guard = guard.guard
    return effect.label in ("print()", "assert")


def _inlined(nodes: list[Node], helpers: dict[Node, list[Node]]) -> list[Node]:
    """A helper that is used once is joined to its call, as if it had never been extracted."""
    uses = Counter(each for node in nodes for each in node.inputs if each in helpers)
    gone: set[Node] = set()
    for call in [node for node in nodes if node.label == "call"]:
        function, *arguments = call.inputs
        if uses[function] == 1 and len(arguments) == len(helpers[function]):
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


class _Program(Statements):
    def __init__(self, trees: Mapping[str, ast.Module]) -> None:
        super().__init__()
        self.bodies: dict[Node, list[Node]] = {}
        self.parameters_of: dict[Node, list[Node]] = {}
        self.finds_globals_by_text = False
        self._trees = trees
        self._by_name = {import_name(PurePosixPath(file).name): file for file in trees}
        self._read: dict[str, Node] = {}
        self._waiting: deque[tuple[Function, Node, Names]] = deque()
        self._shared: set[str] = set()
        self._finds_members_by_text = False
        for tree in trees.values():
            self._survey(tree)

    def _survey(self, tree: ast.Module) -> None:
        for node in walk(tree):
            match node:
                case ast.Attribute(_, name, ast.Store()):
                    self.members.setdefault(name, self.node("field"))
                case ast.ClassDef(body=body):
                    for name in filter(None, map(_member_name, body)):
                        self.members.setdefault(name, self.node("field"))
                case ast.Global(names) | ast.Nonlocal(names):
                    self._shared.update(names)
                case ast.Call(ast.Name("getattr")):
                    self._finds_members_by_text = True
                case ast.Call(ast.Name("globals" | "eval" | "exec")):
                    self.finds_globals_by_text = True

    def read(self, file: str) -> Node:
        if file not in self._read:
            outer = self.frame, self.place
            self.place = self.place._replace(file=file, first_line=0, last_line=0, function=0)
            self._read[file] = owner = self.node("file")
            self.frame = Frame(ChainMap(), owner)
            self.files[owner] = self.frame.names
            self.block(self._trees[file].body)
            self._close_scope()
            self.frame, self.place = outer
        return self._read[file]

    def read_functions(self) -> None:
        """After what is around them, since they see its last values."""
        while self._waiting:
            tree, function, outer = self._waiting.popleft()
            self.place, first = function.place._replace(function=tree.lineno), len(self.made)
            self.frame = Frame(outer.new_child(), function)
            self.frame.names.update(parameters := self.parameters(tree.args))
            self.parameters_of[function] = list(parameters.values())
            self.block(tree.body)
            self._close_scope()
            self.bodies[function] = [node for node in self.made[first:] if node.inputs]
        acting = self.storing | {caller for _, caller in self.calls}
        for call, caller in self.calls:
            called = call.inputs[0]
            options = called.keeps if called.label == "field" else [called]
            if not options or any(f not in self.bodies or f.keeps or f in acting for f in options):
                caller.keeps.append(call)

    def _close_scope(self) -> None:
        """A variable that an inner function assigns has no one value."""
        variables = self.frame.names.maps[0]
        for name in sorted(self._shared.intersection(variables)):
            variables[name] = self.node("shared", variables[name])

    def define(self, tree: ast.stmt) -> None:
        match tree:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.frame.names[tree.name] = self._function(tree)
            case ast.ClassDef():
                self.frame.names[tree.name] = self._class(tree)
            case ast.Import(aliases):
                for each in aliases:
                    name = each.asname or each.name.partition(".")[0]
                    self.frame.names[name] = self._imported(each.name.rpartition(".")[2])
            case ast.ImportFrom(module, aliases):
                own = self.files.get(self._imported((module or "").rpartition(".")[2]), ChainMap())
                for each in aliases:
                    if each.name == "*":
                        self.frame.names.update(own)
                    else:
                        found = own.get(each.name) or self._imported(each.name)
                        self.frame.names[each.asname or each.name] = found

    def _imported(self, name: str) -> Node:
        if name and name in self._by_name:
            return self.read(self._by_name[name])
        return self.node(IMPORTED + name)

    def _function(self, tree: Function) -> Node:
        function = self.node(OWN)
        function.place = self.place._replace(function=tree.lineno)
        self._waiting.append((tree, function, self.frame.names))
        for decorator in map(self.value, tree.decorator_list):
            # The student's own decorator may put it into a table.
            while decorator.inputs and decorator.label not in (OWN, "carried"):
                decorator = decorator.inputs[0]
            if decorator.label == OWN:
                self.frame.owner.keeps.append(self.node("decorated", decorator, function))
        return function

    def _class(self, tree: ast.ClassDef) -> Node:
        bases = [self.value(each) for each in tree.bases]
        made = self.node(OWN)
        made.keeps += [base for base in bases if base.label != f"{IMPORTED}object"]
        is_called_unseen = self._finds_members_by_text or any(b.label != OWN for b in made.keeps)
        for statement in tree.body:
            self.move_to(statement)
            if not (name := _member_name(statement)):
                continue
            if isinstance(statement, Function):
                member = self._function(statement)
            elif isinstance(statement, ast.ClassDef):
                member = self._class(statement)
            else:
                member = self.value(getattr(statement, "value", None))
            is_special = name.startswith("__") and name.endswith("__")
            if not is_special:
                self.members[name].keeps.append(member)
            if is_special or is_called_unseen:
                made.keeps.append(member)
        return made


def _member_name(tree: ast.stmt) -> str:
    match tree:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)):
            return name
    return ""
