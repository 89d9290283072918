"""A module's catalog and its mutants' witnesses, as one pytest suite."""

from collections.abc import Iterable

from grader.course.model import Module
from grader.sandbox.protocol.messages import Suite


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


def catalog_suite(
    module: Module,
    tests: Iterable[str] | None = None,
    witnesses: bool = False,
    stop_at_first_failure: bool = False,
) -> Suite:
    expressions = witness_tests(module)
    select = [test.name for test in module.tests] if tests is None else list(tests)
    return Suite(
        files=module.catalog_files,
        targets=(module.test_file_name,),
        expressions={name: code for (code, _), name in expressions.items()},
        select=(*select, *(expressions.values() if witnesses else ())),
        copy_back=(
            *(test.name for test in module.tests if test.settings.copy_back),
            *(name for (_, copy_back), name in expressions.items() if copy_back),
        ),
        stop_at_first_failure=stop_at_first_failure,
        known=frozenset([*(test.name for test in module.tests), *module.manifest.tests]),
    )
