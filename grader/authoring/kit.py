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
from grader.environments.building import Say, build
from grader.errors import UsageError
from grader.grading.catalog import catalog_suite
from grader.grading.reference_runs import own_run, own_tasks
from grader.sandbox.host.clock import TIMES_THE_REFERENCE
from grader.sandbox.host.outcomes import RunResult
from grader.sandbox.host.pool import Pool


def kit_of(
    course: Course,
    modules: Collection[Module],
    patterns: Collection[str],
    hidden: Mapping[str, Collection[str]],
    pool: Pool,
    say: Say,
) -> Course:
    """`hidden` has the tests that policies hide. Modules that these need come along."""
    wanted = course.with_dependencies(modules)
    visible = {key: _visible(module, hidden.get(key, ())) for key, module in wanted.items()}
    for pattern in patterns:
        if not any(_is_like(test, pattern) for tests in visible.values() for test in tests):
            raise UsageError(f"No test that students may see has a name like {pattern!r}.")
    files = {MANIFEST: _toml(msgspec.structs.replace(course.manifest, kit=True, milestones={}))}
    files |= {path: course.files[path] for path in LOCKS.values() if path in course.files}
    files |= {f"reference/{path}": code for path, code in course.public_files.items()}
    for module in (module for module in course.modules.values() if module.id in wanted):
        tests = [t for t in visible[module.id] if any(_is_like(t, each) for each in patterns)]
        run = RunResult()
        while tests:
            kit = course_from(files | _files_of(course, module, tests, run))
            run = _on_the_reference(course, kit.modules[module.id], pool)
            if not (failing := [test.name for test in tests if not run.passed(test.name)]):
                break
            for name in failing:
                why = run.outcome(name).message.partition("\n")[0]
                say(f"{name} is left out. It fails without private data and the other tests: {why}")
            tests = [test for test in tests if test.name not in failing]
        files |= _files_of(course, module, tests, run)
    return course_from(files, read_data=course.read_data)


def _visible(module: Module, hidden: Collection[str]) -> list[CatalogTest]:
    """Generated inputs need the reference, which a kit lacks."""
    left_out = {*hidden, *module.hidden_tests}
    return [test for test in module.judged_tests if not (test.inputs or test.name in left_out)]


def _is_like(test: CatalogTest, pattern: str) -> bool:
    return any(fnmatch.fnmatchcase(test.name, start + pattern) for start in ("", "*::"))


def _files_of(
    course: Course, module: Module, tests: list[CatalogTest], run: RunResult
) -> dict[str, bytes]:
    folder = f"reference/{module.id}"
    targets = tuple(dict.fromkeys(module.file_of(test.name) for test in tests))
    catalog = _catalog(course, module, targets, [test.name for test in tests])
    cases = (case for test in tests for case in run.cases.get(test.name, {}).values())
    seconds = max((case.own_seconds for case in cases), default=0)
    manifest = msgspec.structs.replace(
        module.manifest,
        given=(*module.given, *module.public_data),
        private=(),
        inputs={},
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


def _on_the_reference(course: Course, in_kit: Module, pool: Pool) -> RunResult:
    whole = course.modules[in_kit.id]
    manifest = msgspec.structs.replace(in_kit.manifest, cpu_seconds=whole.manifest.cpu_seconds)
    module = replace(in_kit, manifest=manifest, parts=whole.parts, is_in_a_kit=False)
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
    return run


def _toml(manifest: msgspec.Struct) -> bytes:
    fields = msgspec.to_builtins(manifest)
    usual = {field.encode_name: field.default for field in msgspec.structs.fields(manifest)}
    unusual = {key: each for key, each in fields.items() if each != usual[key] and each != {}}
    return tomli_w.dumps({key: each for key, each in unusual.items() if key != "mutation"}).encode()
