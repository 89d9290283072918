"""What each kind of container is given of a course's packages and data."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from grader.course.data import DataFile
from grader.course.model import Course, Module
from grader.environments import cache, installer
from grader.sandbox.protocol.messages import MAX_TASKS, MEMORY_BYTES
from grader.sandbox.runtimes.environment import Environment

# The limit is on addresses, of which SciPy and its kin take hundreds of MiB just to load.
_MEMORY_WITH_PACKAGES = 2048 * 2**20
_HYPOTHESIS = ("hypothesis", "hypothesis.extra.numpy")

Tree = dict[str, DataFile]


@dataclass(frozen=True)
class Sides:
    solution: Environment
    tests: Environment
    shared: Environment
    """For a solution together with the shared test files."""
    inputs: Environment
    """For the course's side while it compares on generated inputs."""
    trees: dict[Path, Tree]
    """What belongs in each folder of data."""


def sides_of(course: Course, module: Module) -> Sides:
    together = [*course.dependencies(module), module]
    public = {name: file for each in together for name, file in each.public_data.items()}
    trees: dict[Path, Tree] = {}

    def folder_of(tree: Tree) -> Path | None:
        if not tree:
            return None
        digests = {name: file.digest for name, file in tree.items()}
        trees[folder := cache.folder_for(digests, is_for_tests=tree != public)] = tree
        return folder

    def with_tests(private: Tree) -> Environment:
        return replace(
            solution,
            test_packages=_packages(course.test_pins, is_for_tests=True),
            data=folder_of(public | private),
            is_for_tests=bool(private or course.test_pins),
            preloaded=module.catalog.libraries,
        )

    solution = Environment(
        packages=_packages(course.pins, is_for_tests=False),
        data=folder_of(public),
        preloaded=module.catalog.libraries_of_solution if course.pins else (),
        memory_bytes=max(memory_bytes(course, each) for each in together),
        max_tasks=max(map(max_tasks, together)),
    )
    shared = with_tests(_for_shared_tests(module)) if module.manifest.shared else solution
    tests = inputs = with_tests(module.private_data)
    if module.tests_on_inputs:
        packages = _packages(course.test_pins + course.input_pins, is_for_tests=True)
        preloaded = (*solution.preloaded, *_HYPOTHESIS)
        inputs = replace(tests, test_packages=packages, is_for_tests=True, preloaded=preloaded)
    return Sides(solution, tests, shared, inputs, trees)


def memory_bytes(course: Course, module: Module) -> int:
    usual = _MEMORY_WITH_PACKAGES if course.has_packages else MEMORY_BYTES
    return (module.manifest.memory_mib or 0) * 2**20 or usual


def max_tasks(module: Module) -> int:
    threads = module.manifest.threads
    return MAX_TASKS if isinstance(threads, bool) else threads


def _packages(pins: list[str], is_for_tests: bool) -> Path | None:
    return cache.folder_for([pins, installer.TARGET], is_for_tests) if pins else None


def _for_shared_tests(module: Module) -> Tree:
    """The private files that the shared ones name, or all if there are no other tests."""
    if set(module.test_files) <= set(module.manifest.shared):
        return module.private_data
    code = b"".join(module.catalog_files[name] for name in module.catalog.shared_files)
    return {n: f for n, f in module.private_data.items() if PurePosixPath(n).name.encode() in code}
