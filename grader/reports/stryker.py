"""Audits in Stryker's mutation report format, version 2. It holds the references: staff only."""

import importlib.util
from collections.abc import Iterator

from grader.course.model import Module
from grader.mutation.audit import Audit
from grader.mutation.generator import changed_range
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
            f"reference/{audit.module.id}/{audit.module.path}": {
                "language": "python",
                "source": importlib.util.decode_source(audit.module.reference),
                "mutants": list(_mutants(audit)),
            }
            for audit in audits
        },
        "testFiles": {
            f"reference/{module.id}/{module.test_file_name}": {
                "tests": [{"id": f"{module.id}/{t.name}", "name": t.name} for t in module.tests]
            }
            for module in (audit.module for audit in audits)
        },
    }


def _mutants(audit: Audit) -> Iterator[dict[str, object]]:
    module = audit.module
    for named in module.mutants:
        if judgement := audit.named.get(named.id):
            yield _row(module, named.id, named.manifest.title, named.source, judgement)
    for mutant, judgement in audit.generated:
        yield _row(module, mutant.id, "mutmut", mutant.source, judgement)


def _row(
    module: Module, key: str, mutator: str, source: bytes, judgement: Judgement
) -> dict[str, object]:
    before, after = (
        importlib.util.decode_source(code).splitlines(True) for code in (module.reference, source)
    )
    start, end, new_end = changed_range(before, after)
    return {
        "id": f"{module.id}/{key}",
        "mutatorName": mutator,
        "replacement": "".join(after[start:new_end]),
        # The location covers whole lines. Lines and columns count from 1; the end is exclusive.
        "location": {
            "start": {"line": start + 1, "column": 1},
            "end": {"line": end + 1, "column": 1},
        },
        "status": _STATUSES[judgement.fate],
        "statusReason": judgement.reason,
        "killedBy": [f"{module.id}/{judgement.killed_by}"] if judgement.killed_by else [],
    }
