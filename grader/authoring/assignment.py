"""An assignment as its instructor has it: a solution and its tests, with what lies beside them."""

import ast
import filecmp
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.authoring.data_files import Mentions
from grader.authoring.doctests import catalog_of_examples, holds_examples
from grader.authoring.own_files import OwnFile, files_under, imported, located, names_of
from grader.course.model import import_name_of
from grader.course.top_level import Definition, at_top_level
from grader.errors import UsageError
from grader.submission.folders import read_file
from grader.submission.uploads import File

_KINDS = (".py", ".ipynb")


@dataclass
class Assignment:
    root: Path
    """The folder that the solution's imports start from."""
    test_root: Path
    theirs: list[OwnFile]
    """What students write, with the main file first."""
    given: list[OwnFile]
    tests: list[OwnFile]
    helpers: list[OwnFile]
    data: dict[str, Path] = field(default_factory=dict)
    public: set[str] = field(default_factory=set)
    with_solution: list[str] = field(default_factory=list)

    @property
    def solution(self) -> list[OwnFile]:
        return self.theirs + self.given

    @property
    def catalog(self) -> list[OwnFile]:
        return self.tests + self.helpers


def gather(solution: Path, tests: Path, served: Collection[str]) -> Assignment:
    """`served` are the import names of the modules that it needs."""
    for path in (solution, tests):
        if not path.exists():
            raise UsageError(f"Cannot read {path}: No such file or directory.")
    base = (tests if tests.is_dir() else tests.parent).absolute()
    assignment = _gather(solution, tests, base, served)
    catalog = assignment.catalog
    mentions, imports = Mentions(catalog), _imports(catalog)
    is_inner = base.name in ("test", "tests") or mentions.looks_up
    is_a_package = base != assignment.root and (
        any(name.startswith(f"{base.name}.") and located(base.parent, name) for name in imports)
        or any(getattr(n, "level", 0) for file in catalog for n in ast.walk(file.tree))
    )
    if is_a_package or (is_inner and mentions.found_in(base.parent)):
        assignment = _gather(solution, tests, base.parent, served)
    _find_data(assignment)
    return assignment


def _gather(solution: Path, tests: Path, test_root: Path, served: Collection[str]) -> Assignment:
    test_files = _test_files(tests, solution, test_root)
    # What these import tells which the solution's files are. That tells which are helpers.
    imports = _imports([*test_files, *_helpers(test_files, test_root, {*served, solution.stem})])
    if solution.is_dir():
        root, theirs, given = _from_a_folder(solution.absolute(), tests.absolute(), imports, served)
    else:
        root, theirs, given = _from_a_file(solution, tests, test_files, imports, served)
    if not theirs:
        raise UsageError(f"{tests} imports nothing from {solution}. Name the folder that it tests.")
    taken = {file.path.absolute() for file in (*theirs, *given)}
    helpers = _helpers(test_files, test_root, {*served, *names_of([*theirs, *given])})
    helpers = [file for file in helpers if file.path not in taken]
    return Assignment(root, test_root, theirs, given, test_files, helpers)


def _test_files(tests: Path, solution: Path, root: Path) -> list[OwnFile]:
    def name(path: Path) -> str:
        return path.absolute().relative_to(root).as_posix()

    if not tests.is_dir():
        file = read_file(tests)
        if solution.is_file() and holds_examples(file, read_file(solution)):
            tree = OwnFile.read(solution, solution.name).tree
            file = catalog_of_examples(
                File(f"{tests.stem}.py" if tests == solution else file.name, file.content),
                solution.stem,
                tree,
            )
        return [OwnFile.of(tests, name(tests), file.content)]
    paths = list(files_under(tests))
    usual = [path for path in paths if path.match("test_*.py") or path.match("*_test.py")]
    if not (found := usual or [path for path in paths if path.match("test*.py")]):
        raise UsageError(f"{tests} has no file called test_*.py. Name the file with the tests.")
    return [OwnFile.read(path, name(path)) for path in found]


def _helpers(tests: list[OwnFile], root: Path, known: Collection[str]) -> list[OwnFile]:
    """Each conftest.py, and what the tests import from their own folders."""
    folders = sorted({folder for file in tests for folder in Path(file.name).parents})
    names = [*(f / "conftest.py" for f in folders), *(f / "__init__.py" for f in folders[1:])]
    found = {str(n): OwnFile.read(root / n, n.as_posix()) for n in names if (root / n).is_file()}
    wanted = _imports([*tests, *found.values()])
    for folder in folders:
        for file in imported(wanted, root / folder, known):
            found.setdefault(name := (folder / file.name).as_posix(), replace(file, name=name))
    return [file for name, file in found.items() if name not in {each.name for each in tests}]


def _from_a_file(
    path: Path, tests: Path, test_files: list[OwnFile], imports: set[str], served: Collection[str]
) -> tuple[Path, list[OwnFile], list[OwnFile]]:
    """Students write this one, and are given the others of its package and what it imports."""
    main = OwnFile.read(path, path.name)
    if not (module := _import_name(main, test_files, imports)):
        raise UsageError(f"{tests} does not import {path.stem}. Name the file that it tests.")
    main, folder = replace(main, name=module.replace(".", "/") + ".py"), path.absolute().parent
    packages = tuple(module.split(".")[:-1])
    is_in_place = bool(packages) and folder.parts[-len(packages) :] == packages
    root = folder.parents[len(packages) - 1] if is_in_place else folder
    of_its_package = {name for name in imports if is_in_place and name.split(".")[0] == packages[0]}
    return root, [main], imported(main.imports() | of_its_package, root, {module, *served})


def _import_name(solution: OwnFile, tests: list[OwnFile], imports: set[str]) -> str:
    stem = solution.path.stem
    # In `from stats import stats`, the module is the shorter of the two.
    if names := sorted((n for n in imports if n.rpartition(".")[2] == stem), key=len):
        return names[0]
    # A test may import it by a name in quotes, or run it as a program.
    quoted = re.compile(rb"[/'\"]%b(\.py)?['\"]" % re.escape(stem.encode()))
    if any(quoted.search(file.content) for file in tests):
        return stem
    # A notebook often has a name that cannot be imported, such as "Lab 3".
    own = {node.name for node in at_top_level(solution.tree) if isinstance(node, Definition)}
    sources = {name.rpartition(".")[0] for name in imports if name.rpartition(".")[2] in own}
    return sources.pop() if solution.is_notebook and len(sources) == 1 else ""


def _from_a_folder(
    folder: Path, tests: Path, imports: set[str], served: Collection[str]
) -> tuple[Path, list[OwnFile], list[OwnFile]]:
    """Students write what the tests reach, but for the files that only hold constants."""

    def is_of_the_solution(file: OwnFile) -> bool:
        among_tests = file.path.is_relative_to(tests) and not folder.is_relative_to(tests)
        for_tests = "test" in file.path.stem.split("_") or file.imports() & {"pytest", "unittest"}
        return file.path.is_relative_to(folder) and not (among_tests or for_tests)

    def is_theirs(file: OwnFile) -> bool:
        is_tested = import_name_of(file.name) in imports and file.path.name != "__init__.py"
        return is_tested or any(isinstance(node, Definition) for node in at_top_level(file.tree))

    for root in (folder, folder / "src", folder.parent):
        reached = imported(imports, root, served, _KINDS)
        if files := list(filter(is_of_the_solution, reached)):
            theirs = sorted(filter(is_theirs, files), key=lambda f: f.path.name == "__init__.py")
            return root, theirs, [file for file in files if file not in theirs]
    return folder, [], []


def _imports(files: Collection[OwnFile]) -> set[str]:
    return {name for file in files for name in file.imports()}


def _find_data(assignment: Assignment) -> None:
    """What only the solution names is public. A run will show what else it opens."""
    solution, catalog = assignment.solution, assignment.catalog
    root, test_root = assignment.root, assignment.test_root
    for files, roots in ((solution, [root, test_root]), (catalog, [test_root, root])):
        mentions = Mentions(files)
        own = sorted({roots[0] / Path(file.name).parent for file in files})
        places = [*((folder, roots[0]) for folder in own), *((each, each) for each in roots)]
        places += [(root.parent, root.parent)] if root.name == "src" else []
        for folder, start in (place for place in dict.fromkeys(places) if place[0].is_dir()):
            for path in mentions.found_in(folder):
                name = path.relative_to(start).as_posix()
                if not filecmp.cmp(first := assignment.data.setdefault(name, path), path, False):
                    raise UsageError(
                        f"{first} and {path} differ, but would both be {name}. Rename one."
                    )
                if files is solution and path.name in mentions.names:
                    assignment.public.add(name)
                elif files is catalog:
                    assignment.public.discard(name)
