"""A module's catalog and its mutants' witnesses, as one pytest suite."""

from collections.abc import Iterable

from grader.course.model import Module
from grader.sandbox.guest.messages import Suite


def witness_tests(module: Module) -> dict[tuple[str, bool], str]:
    """A test's name for each distinct (expression, copy_back)."""
    probes = dict.fromkeys(
        (expression, witness.copy_back)
        for mutant in module.mutants
        for witness in mutant.manifest.witnesses
        for expression in (witness.check, witness.control)
        if expression
    )
    return {probe: f"test_witness_{number}_" for number, probe in enumerate(probes)}


def catalog_suite(
    module: Module,
    tests: Iterable[str] | None = None,
    witnesses: bool = False,
    stop_at_first_failure: bool = False,
) -> Suite:
    probes = witness_tests(module)
    select = [test.name for test in module.tests] if tests is None else list(tests)
    return Suite(
        files=module.catalog_files,
        targets=(module.test_file_name,),
        probes={name: code for (code, _), name in probes.items()},
        select=(*select, *(probes.values() if witnesses else ())),
        copy_back=(
            *(test.name for test in module.tests if test.settings.copy_back),
            *(name for (_, copy_back), name in probes.items() if copy_back),
        ),
        stop_at_first_failure=stop_at_first_failure,
        known=frozenset([*(test.name for test in module.tests), *module.manifest.tests]),
    )
