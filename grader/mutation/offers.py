"""Tests to paste into a catalog, which kill surviving mutants. Generated inputs find them."""

import textwrap
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import count

from grader.course.manifests import TestSettings
from grader.course.model import CatalogTest, Course, Module, Mutant
from grader.grading.inputs_run import Offer
from grader.mutation.comparison import Comparison
from grader.mutation.generator import Generated
from grader.sandbox.host.pool import Pool


def offered_tests(
    course: Course,
    module: Module,
    survivors: Sequence[Mutant | Generated],
    pool: Pool,
    threads: Executor,
) -> dict[str, str]:
    """By mutant. Pasted into the catalog, each has passed on the reference and failed on that."""
    if not (survivors and module.tests_on_inputs):
        return {}
    searches = threads.map(Comparison(course, module, pool).offer, survivors)
    found = [(mutant, offer) for mutant, offer in zip(survivors, searches, strict=True) if offer]
    if not found:
        return {}
    names = _names(module, [offer for _, offer in found])
    texts = {o: f"def {name}():\n{textwrap.indent(o.body, '    ')}\n" for o, name in names.items()}

    file = module.test_files[0]
    prefix = "" if file == module.test_file_name else f"{file}::"
    is_shared = file in module.manifest.shared
    tests = {o: CatalogTest(prefix + n, "", TestSettings(), is_shared) for o, n in names.items()}
    pasted = "\n\n".join(["", *texts.values()]).encode("ascii", "backslashreplace")
    module = replace(
        module,
        catalog_files=module.catalog_files | {file: module.catalog_files[file] + pasted},
        tests=(*module.written_tests, *tests.values()),
    )
    runs = Comparison(replace(course, modules=course.modules | {module.id: module}), module, pool)
    on_reference = runs.graded(module.references, [test.name for test in tests.values()])

    def kills(mutant: Mutant | Generated, offer: Offer) -> bool:
        name = tests[offer].name
        return on_reference.passed(name) and not runs.graded(mutant, [name]).passed(name)

    checks = [threads.submit(kills, mutant, offer) for mutant, offer in found]
    return {m.id: texts[o] for (m, o), check in zip(found, checks, strict=True) if check.result()}


def _names(module: Module, offers: list[Offer]) -> dict[Offer, str]:
    """None is in the catalog yet, where a second test of one name would replace the first."""
    catalog = b"".join(module.catalog_files.values())

    def unused(function: str) -> Iterator[str]:
        names = (f"test_{function}_case_{number}" for number in count(1))
        return (name for name in names if name.encode() not in catalog)

    free = {offer.function: unused(offer.function) for offer in offers}
    return {offer: next(free[offer.function]) for offer in dict.fromkeys(offers)}
