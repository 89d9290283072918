"""Audits in Stryker's mutation report format, version 2. It holds the references: staff only."""

import importlib.util
from collections.abc import Iterator

from grader.course.model import SOURCE_ROOT, Mutant
from grader.mutation.audit import Audit
from grader.mutation.generator import Generated, changed_range
from grader.mutation.kill_search import Fate, Judgement

_STATUSES = {
    Fate.KILLED: "Killed",
    Fate.TIMEOUT: "Timeout",
    Fate.SURVIVED: "Survived",
    Fate.EQUIVALENT: "Ignored",
    Fate.INVALID: "CompileError",
    Fate.ERROR: "RuntimeError",
}


def stryker_document(audits: list[Audit]) -> dict[str, object]:
    return {
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 100},
        "framework": {"name": "mutation-grader"},
        "files": {
            f"reference/{audit.module.id}/{SOURCE_ROOT}/{part.file}": {
                "language": "python",
                "source": importlib.util.decode_source(part.reference),
                "mutants": list(_mutants(audit, part.file)),
            }
            for audit in audits
            for part in audit.module.parts
        },
        "testFiles": {
            f"reference/{module.id}/{file}": {
                "tests": [
                    {"id": f"{module.id}/{test.name}", "name": test.name}
                    for test in module.tests
                    if not test.informs
                    if module.file_of(test.name) == file
                ]
            }
            for module in (audit.module for audit in audits)
            for file in dict.fromkeys([*module.test_files, *module.manifest.shared])
        },
    }


def _mutants(audit: Audit, file: str) -> Iterator[dict[str, object]]:
    module = audit.module
    for named in module.mutants:
        if named.file == file and (judgement := audit.named.get(named.id)):
            yield _row(audit, named, named.manifest.title, judgement)
    for mutant, judgement in audit.generated:
        if mutant.file == file:
            yield _row(audit, mutant, "mutmut", judgement)


def _row(
    audit: Audit, mutant: Mutant | Generated, mutator: str, judgement: Judgement
) -> dict[str, object]:
    module, offer = audit.module, audit.offers.get(mutant.id)
    before, after = (
        importlib.util.decode_source(code).splitlines(True)
        for code in (module.references[mutant.file], mutant.source)
    )
    start, end, new_end = changed_range(before, after)
    return {
        "id": f"{module.id}/{mutant.id}",
        "mutatorName": mutator,
        "replacement": "".join(after[start:new_end]),
        # The location covers whole lines. Lines and columns count from 1; the end is exclusive.
        "location": {
            "start": {"line": start + 1, "column": 1},
            "end": {"line": end + 1, "column": 1},
        },
        "status": _STATUSES[judgement.fate],
        "statusReason": judgement.reason,
        **({"description": f"This test kills it:\n\n{offer}"} if offer else {}),
        "killedBy": [f"{module.id}/{judgement.killed_by}"] if judgement.killed_by else [],
    }
