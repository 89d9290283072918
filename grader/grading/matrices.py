"""The matrices of a failure, from the evidence that its catalog attached."""

import math
import re

from grader.grading.report import Matrix
from grader.sandbox.host.outcomes import is_small
from grader.sandbox.protocol.messages import Evidence, EvidenceMatrix, MatrixRole

_ASSIGNMENT = re.compile(r"(\w+) = (?:np\.array\()?\[(\[(?!\[)[^=]*\])\]\)?")


def matrices_of(evidence: Evidence) -> list[Matrix]:
    """The catalog's own. The course format also allows text alone, which is then read here."""
    texts: dict[MatrixRole, list[str]] = {
        "input": evidence.code.splitlines(),
        "expected": [evidence.expected],
        "actual": [evidence.actual],
    }
    found: list[EvidenceMatrix] = []
    for role in texts:
        given = [matrix for matrix in evidence.matrices if matrix.role == role]
        found += given or [matrix for text in texts[role] for matrix in _read(role, text)]
    return [
        Matrix(m.role, m.name, [[x if math.isfinite(x) else str(x) for x in row] for row in m.rows])
        for m in found
    ]


def _read(role: MatrixRole, text: str) -> list[EvidenceMatrix]:
    """The matrices that are written as `name = [[...]]`, or none if the text holds more."""
    found = []
    for statement in re.split(r"\n(?=\w+ = )", text.strip()):
        if not (match := _ASSIGNMENT.fullmatch(statement)):
            return []
        try:
            cells = [row.split(",") for row in re.findall(r"\[([^\[\]]*)\]", match[2])]
            rows = [list(map(float, row)) for row in cells]
        except ValueError:
            return []
        if not is_small(rows):
            return []
        found.append(EvidenceMatrix(role, match[1], rows))
    return found
