"""A student's kit: a course with stubs for references, and only the tests that were chosen."""

import ast
import fnmatch
import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import tomli_w

from grader.authoring.pruning import with_only
from grader.course.catalog_source import CatalogSource
from grader.course.files import CourseFiles
from grader.course.loading import MANIFEST, course_from
from grader.course.locks import LOCKS
from grader.course.model import COLLECTED, SOURCE_ROOT, CatalogTest, Course, Module
from grader.course.stub import starting_files
from grader.environments.building import build
from grader.errors import UsageError
from grader.grading.catalog import catalog_suite
from grader.grading.reference_runs import own_run, own_tasks
from grader.sandbox.host.clock import TIMES_THE_REFERENCE
from grader.sandbox.host.pool import Pool


def kit_of(
    course: Course,
    modules: Collection[Module],
    patterns: Collection[str],
    hidden: Mapping[str, Collection[str]],
    pool: Pool,
) -> Course:
    """`hidden` has the tests that policies hide. Modules that these need come along."""
    wanted = {
        each.id: each for module in modules for each in (*course.dependencies(module), module)
    }
    chosen = {key: _chosen(module, patterns, hidden.get(key, ())) for key, module in wanted.items()}
    for pattern in patterns:
        if not any(
            _chosen(module, [pattern], hidden.get(key, ())) for key, module in wanted.items()
        ):
            raise UsageError(f"No test that students may see has a name like {pattern!r}.")
    manifest = msgspec.structs.replace(course.manifest, kit=True, milestones={})
    files = {MANIFEST: _toml(manifest)}
    files |= {path: course.files[path] for path in LOCKS.values() if path in course.files}
    files |= {f"reference/{path}": code for path, code in course.public_files.items()}
    for module in wanted.values():
        files |= _files_of(course, module, chosen[module.id])
    for module in course_from(files, read_data=course.read_data).modules.values():
        seconds = _prove(course, module, pool) if module.tests else 0
        files |= _files_of(course, wanted[module.id], chosen[module.id], seconds)
    return course_from(files, read_data=course.read_data)


def _chosen(
    module: Module, patterns: Collection[str], hidden: Collection[str]
) -> list[CatalogTest]:
    return [
        test
        for test in module.judged_tests
        if test.settings.visibility == "visible" and test.name not in hidden
        if any(
            fnmatch.fnmatchcase(name, p)
            for p in patterns
            for name in (test.name, test.name.rpartition("::")[2])
        )
    ]


def _files_of(
    course: Course, module: Module, tests: list[CatalogTest], seconds: float = 0
) -> dict[str, bytes]:
    folder = f"reference/{module.id}"
    targets = tuple(dict.fromkeys(module.file_of(test.name) for test in tests))
    catalog = _catalog(course, module, targets, [test.name for test in tests])
    manifest = msgspec.structs.replace(
        module.manifest,
        given=(*module.given, *module.public_data),
        private=(),
        catalog=targets,
        shared=targets,
        tests={test.name: test.settings for test in tests},
        cpu_seconds=module.manifest.cpu_seconds
        or min(600, max(2, math.ceil(TIMES_THE_REFERENCE * seconds))),
        threads=module.manifest.threads or module.catalog.threads,
    )
    files = {"module.toml": _toml(manifest), "brief.md": module.brief.encode(), **catalog}
    files |= {f"{SOURCE_ROOT}/{name}": code for name, code in starting_files(module).items()}
    files[COLLECTED] = tomli_w.dumps({"more": [test.name for test in tests]}).encode()
    data = {file.path: course.files[file.path] for file in module.public_data.values()}
    return {f"{folder}/{name}": content for name, content in files.items()} | data


def _catalog(
    course: Course, module: Module, targets: Collection[str], tests: list[str]
) -> dict[str, bytes]:
    source = CourseFiles(course.files, Path())
    trees = source.parsable(f"reference/{module.id}", module.catalog_files)
    kept = with_only(
        trees, {(module.file_of(t), t.removeprefix(f"{module.file_of(t)}::")) for t in tests}
    )
    needed = CatalogSource(kept).with_helpers(targets)
    return {name: f"{ast.unparse(kept[name])}\n".encode() for name in needed}


def _prove(course: Course, in_kit: Module, pool: Pool) -> float:
    """Run the kit's tests on the reference, and give the time of the slowest."""
    whole = course.modules[in_kit.id]
    module = replace(in_kit, parts=whole.parts, is_in_a_kit=False)
    tasks = own_tasks(replace(course, modules=course.modules | {module.id: module}), module)
    build(tasks.course, pool.runtime, lambda _: None, [module])
    with own_run(pool, tasks, module.references) as catalog:
        suite = msgspec.structs.replace(catalog_suite(module, None, shared=True), permits=None)
        run = catalog.together(suite, tasks.limits_of_reference)
    names = [test.name for test in module.tests]
    if others := [name for name in run.collected if name not in names]:
        raise UsageError(
            f"{module.id}: {others[0]} is made by the same code as a test that you chose, and so "
            "cannot be left out. Choose both or neither."
        )
    for name in (name for name in names if not run.passed(name)):
        raise UsageError(
            f"{module.id}: {name} fails in the kit, which has no private data and no other test. "
            f"Leave it out. {run.outcome(name).message}"
        )
    return max(case.own_seconds for name in names for case in run.cases[name].values())


def _toml(manifest: msgspec.Struct) -> bytes:
    fields = msgspec.to_builtins(manifest)
    usual = {field.encode_name: field.default for field in msgspec.structs.fields(manifest)}
    unusual = {key: each for key, each in fields.items() if each != usual[key] and each != {}}
    return tomli_w.dumps({key: each for key, each in unusual.items() if key != "mutation"}).encode()
