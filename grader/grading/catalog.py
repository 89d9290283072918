"""A module's catalog and its mutants' witnesses, as pytest suites."""

from collections.abc import Iterable

import msgspec

from grader.course.model import Module
from grader.sandbox.protocol.messages import Marks, Suite


def witness_tests(module: Module) -> dict[tuple[str, bool], str]:
    """A made-up test name for each distinct (expression, copy_back) among the witnesses."""
    expressions = dict.fromkeys(
        (expression, witness.copy_back)
        for mutant in module.mutants
        for witness in mutant.manifest.witnesses
        for expression in (witness.check, witness.control)
        if expression
    )
    return {key: f"test_witness_{number}_" for number, key in enumerate(expressions)}


def names_of_tests(module: Module, witnesses: bool = False) -> list[str]:
    return [*(t.name for t in module.tests), *(witness_tests(module).values() if witnesses else ())]


def counting(module: Module, tests: Iterable[str]) -> list[str]:
    """Without those that only inform."""
    informing = {test.name for test in module.tests if test.informs}
    return [name for name in tests if name not in informing]


def written(module: Module, tests: Iterable[str]) -> list[str]:
    """Without those on generated inputs, which plain pytest does not have."""
    generated = {test.name for test in module.tests_on_inputs}
    return [name for name in tests if name not in generated]


def catalog_suite(module: Module, tests: Iterable[str] | None, shared: bool = False) -> Suite:
    """Those of the tests that are shared, or those that are not. None is whatever pytest finds."""
    listed, marks = module.manifest.shared, module.catalog.marks
    expressions = witness_tests(module) if shared == (module.test_files[0] in listed) else {}
    here = {t.name for t in module.written_tests if t.shared == shared} | {*expressions.values()}
    select = None if tests is None else tuple(name for name in tests if name in here)
    files = module.catalog.shared_files if shared else module.catalog_files
    return Suite(
        files={name: module.catalog_files[name] for name in files},
        targets=listed if shared else module.test_files,
        named_file=module.test_file_name,
        marks=None
        if tests is None
        else msgspec.convert(marks, dict[str, Marks] | None, from_attributes=True),
        expressions={name: code for (code, _), name in expressions.items()},
        select=select,
        isolated=frozenset(name for (_, copy_back), name in expressions.items() if not copy_back),
        watched=module.catalog.assigned_attributes,
        known=None
        if tests is None
        else frozenset([*names_of_tests(module), *module.manifest.tests]),
    )
