"""Makes one graph of a work's files."""

import ast
from collections import ChainMap, deque
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.similarity.expressions import Frame, Names
from grader.similarity.graph import IMPORTED, OWN, UNKNOWN, Node
from grader.similarity.statements import Statements
from grader.submission.file_names import import_name
from grader.submission.trees import walk

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Program(Statements):
    def __init__(self, trees: Mapping[str, ast.Module]) -> None:
        super().__init__()
        self.bodies: dict[Node, list[Node]] = {}
        self.parameters_of: dict[Node, list[Node]] = {}
        self.asides: dict[Node, list[Node]] = {}
        """The prints of each function that returns a value. It does not keep them itself."""
        self._trees = trees
        self._by_name = {import_name(PurePosixPath(file).name): file for file in trees}
        self._read: dict[str, Node] = {}
        self._waiting: deque[tuple[Function, Node, Names]] = deque()
        self._finds_members_by_text = False
        for tree in trees.values():
            self._survey(tree)
        for file in trees:
            self._read_file(file)
        self._read_functions()
        self._keep_calls()
        self.named = [
            each for names in (*self.files.values(), self.members) for each in names.items()
        ]

    def _survey(self, tree: ast.Module) -> None:
        for node in walk(tree):
            match node:
                case ast.Attribute(_, name, ast.Store()):
                    self.members.setdefault(name, self.node("field"))
                case ast.ClassDef(body=body):
                    for name in filter(None, map(_member_name, body)):
                        self.members.setdefault(name, self.node("field"))
                case ast.Global(names) | ast.Nonlocal(names):
                    self.shared.update(names)
                case ast.Call(ast.Name("getattr")):
                    self._finds_members_by_text = True

    def _read_file(self, file: str) -> Node:
        if file not in self._read:
            outer = self.frame, self.place
            self.place = self.place._replace(file=file, first_line=0, last_line=0, function=0)
            self._read[file] = owner = self.node("file")
            self.frame = Frame(ChainMap(), owner)
            self.files[owner] = self.frame.names
            self.block(self._trees[file].body)
            self.frame, self.place = outer
        return self._read[file]

    def _read_functions(self) -> None:
        """After what is around them, since they see its last values."""
        while self._waiting:
            tree, function, outer = self._waiting.popleft()
            self.place, first = function.place._replace(function=tree.lineno), len(self.made)
            self.frame = Frame(outer.new_child(), function)
            self.frame.names.update(parameters := self.parameters(tree.args))
            self.parameters_of[function] = list(parameters.values())
            self.block(tree.body)
            self.bodies[function] = [node for node in self.made[first:] if node.inputs]
            if any(each.label == "return" for each in function.keeps):
                self.asides[function] = [each for each in function.keeps if each.label == "print()"]
                function.keeps = [each for each in function.keeps if each.label != "print()"]

    def _keep_calls(self) -> None:
        """A call whose value is not used counts if it may do something, or lacks its `return`."""
        acting = self.storing | {caller for _, caller in self.calls}
        acting |= {function for function, prints in self.asides.items() if prints}
        for call, caller in self.calls:
            called = call.inputs[0]
            options = called.keeps if called.label == "field" else [called]
            has_data = any(each.constant is UNKNOWN for each in call.inputs[1:])
            if not options or any(
                f not in self.bodies
                or f in acting
                or any(has_data or each.label != "return" for each in f.keeps)
                for f in options
            ):
                caller.keeps.append(call)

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
            return self._read_file(self._by_name[name])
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
