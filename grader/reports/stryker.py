"""Audits in Stryker's mutation report format, version 2. It holds the references: staff only."""

import importlib.util
from collections.abc import Iterator

from grader.audit.generator import Span, changed_range
from grader.audit.hunt import Fate, Judgement
from grader.audit.soundness import Audit
from grader.course.model import Module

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
            span, replacement = _changed_lines(module.reference, named.source)
            yield _row(module, named.id, named.manifest.title, span, replacement, judgement)
    for mutant, judgement in audit.generated:
        yield _row(module, mutant.id, "mutmut", mutant.span, mutant.replacement, judgement)


def _row(
    module: Module, key: str, mutator: str, span: Span, replacement: str, judgement: Judgement
) -> dict[str, object]:
    return {
        "id": f"{module.id}/{key}",
        "mutatorName": mutator,
        "replacement": replacement,
        "location": {
            "start": {"line": span.line, "column": span.column},
            "end": {"line": span.end_line, "column": span.end_column},
        },
        "status": _STATUSES[judgement.fate],
        "statusReason": judgement.reason,
        "killedBy": [f"{module.id}/{judgement.killed_by}"] if judgement.killed_by else [],
    }


def _changed_lines(reference: bytes, mutant: bytes) -> tuple[Span, str]:
    before, after = (importlib.util.decode_source(s).splitlines(True) for s in (reference, mutant))
    start, end, new_end = changed_range(before, after)
    return Span(start + 1, 1, end + 1, 1), "".join(after[start:new_end])
