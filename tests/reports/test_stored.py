"""Reports that hold their lines and matrices only as text, as stored ones may."""

import json

import pytest

from grader.reports.stored import from_json, to_json
from tests.support.paths import DATA

STORED = {path.stem: path.read_text() for path in (DATA / "reports/text_only").iterdir()}


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", STORED)
def test_a_stored_report_opens_whole(name):
    report = from_json(STORED[name])
    assert holds(json.loads(to_json(report)), json.loads(STORED[name]))
    assert from_json(to_json(report)) == report


@pytest.mark.parametrize(
    ("name", "locations"),
    [
        ("helper", [("h.py", 2), ("qr.py", 59)]),
        ("loop", [("qr.py", 58)]),
        ("forbidden", [("qr.py", 57), ("qr.py", 58)]),
        ("matrices", []),
    ],
)
def test_its_findings_gain_their_lines(name, locations):
    (finding,) = from_json(STORED[name]).findings
    assert [(each.file, each.line) for each in finding.locations] == locations


def test_its_syntax_error_gains_its_line():
    report = from_json(STORED["syntax"])
    assert (report.file, report.line) == ("qr (1).py", 2)


def test_its_findings_and_tests_gain_their_matrices():
    report = from_json(STORED["matrices"])
    assert vars(report.findings[0].matrices[0]) == {
        "role": "input",
        "name": "A",
        "rows": [[0], [1]],
    }
    assert [matrix.name for matrix in report.tests[0].matrices] == list("AQRQR")
