"""Adds packages to a course, each for solutions or for the tests alone."""

import ast
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import tomlkit
from msgspec.structs import replace

from grader.authoring.own_files import OwnFile
from grader.course.locks import canonical
from grader.course.manifests import CourseManifest
from grader.course.top_level import Definition
from grader.environments import installer
from grader.errors import UsageError
from grader.sandbox.runtimes.libraries import DISTRIBUTIONS
from grader.submission.reach import needed, statements_of

_ALWAYS_THERE = {*sys.stdlib_module_names, *DISTRIBUTIONS, "_pytest", "py", "_lib"}
# Only for messages: the commonest packages that are not imported by their own names.
_PACKAGE_OF = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


@dataclass
class Packages:
    manifest: CourseManifest
    import_names: dict[str, set[str]] = field(default_factory=dict)

    def add(
        self, named: Collection[str], pins: list[str], solution: list[OwnFile], tests: list[OwnFile]
    ) -> None:
        """A package that only the tests use is theirs alone. `pins` are the course's so far."""
        for requirement in named:
            installer.check_requirement(requirement)
            if meant := _PACKAGE_OF.get(requirement):
                raise UsageError(
                    f"{requirement} is imported from a package of another name: {meant}."
                )
        new = {canonical(each): each for each in named if canonical(each) != "pytest"}
        old = {canonical(r): r for r in (*self.manifest.packages, *self.manifest.test_packages)}
        # Naming a package again does not lift the bounds on its version.
        new = {key: old.get(key, r) if canonical(r) == r.lower() else r for key, r in new.items()}
        if pins := installer.resolve((old | new).values(), pins) if new else pins:
            self.import_names = installer.import_names(pins)
        of_solution, of_tests = _first_names(solution), _first_names(tests) | {"pytest"}
        for key, requirement in new.items():
            names = self.import_names.get(key, set())
            is_shared = key in map(canonical, self.manifest.packages) or names & of_solution
            self.put(requirement, for_solutions=bool(is_shared or not names & of_tests))

    def put(self, requirement: str, for_solutions: bool) -> None:
        lists = {}
        for key, belongs in (("packages", for_solutions), ("test_packages", not for_solutions)):
            others = [
                r for r in getattr(self.manifest, key) if canonical(r) != canonical(requirement)
            ]
            lists[key] = tuple(sorted([*others, requirement] if belongs else others))
        self.manifest = replace(self.manifest, **lists)

    def check_imports(
        self, files: list[OwnFile], own: Collection[str], packages: Collection[str]
    ) -> None:
        """Refuse what none of these `packages` offers. A notebook's demo may go without."""
        known = _ALWAYS_THERE.union(own, *(self.import_names.get(each, ()) for each in packages))
        missing = {
            name: file.path.name for file in files for name in _needed(file) if name not in known
        }
        if missing:
            flags = (f"--package {_PACKAGE_OF.get(n, n.replace('_', '-'))}" for n in missing)
            needs = ", ".join(f"{file} imports {name}" for name, file in missing.items())
            raise UsageError(
                f"{needs}. Nothing is installed on a guess: add {' '.join(dict.fromkeys(flags))}"
            )

    def written_into(self, text: bytes) -> bytes:
        """course.toml, with its comments."""
        document = tomlkit.parse(text.decode("utf-8-sig"))
        for key in ("packages", "test_packages"):
            if (listed := list(getattr(self.manifest, key))) != document.get(key, []):
                document[key] = listed
        return tomlkit.dumps(document).encode()


def _first_names(files: list[OwnFile]) -> set[str]:
    return {name for file in files for name in file.imports() if "." not in name}


def _needed(file: OwnFile) -> Iterator[str]:
    """What it cannot be imported without."""
    nodes = file.tree.body
    if file.is_notebook:
        statements = statements_of(file.tree)
        defined = [s.node.name for s in statements if isinstance(s.node, Definition)]
        nodes = [each.node for each in sorted(needed(statements, defined), key=lambda s: s.index)]
    for node in nodes:
        match node:
            case ast.Import(aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(str(module), _, 0):
                yield module.partition(".")[0]
