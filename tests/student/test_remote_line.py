"""`ol` waiting for the line that a server finds after its verdict."""

import json
from types import SimpleNamespace

import msgspec
import pytest

from grader.cli.checking import Check
from grader.errors import ServerError
from grader.grading.report import Location, Report, Status
from grader.reports.stored import to_json
from grader.student import remote
from tests.support.files import write_tree

MODULE = {"id": "m", "title": "M", "file": "m.py", "functions": ["f"], "needs": []}
MODULE |= {"progress": "failing", "grade": None, "attempts_left": None}
DOCUMENTS = {
    "course": {"title": "C", "version": "1", "milestones": {}, "public_files": {}},
    "modules": [MODULE],
    "modules/m": MODULE,
}


def answer(line=None, **fields):
    facts = {"seed": 0, "runtime": "", "course_version": "1", "line_to_look_at": line}
    report = Report(module="m", status=Status.FAIL, **facts)
    return {"id": "s", "report": json.loads(to_json(report)), **fields}


SEEKING = answer(more_may_come=True)
FOUND = answer(Location("m.py", 3, None), more_may_come=True)


@pytest.mark.parametrize(
    ("answers", "is_added", "seconds"),
    [
        pytest.param([SEEKING, SEEKING, FOUND], True, 1, id="found"),
        pytest.param([SEEKING, answer(more_may_come=False)], False, 0, id="none"),
        pytest.param([FOUND], False, 0, id="in the report already"),
        pytest.param([answer()], False, 0, id="older server"),
        pytest.param([SEEKING] * 22, False, 20, id="busy server"),
        pytest.param([SEEKING, ServerError("gone")], False, 0, id="server gone"),
        pytest.param([SEEKING, KeyboardInterrupt()], False, 0, id="Ctrl-C"),
    ],
)
def test_the_line_is_awaited_for_a_while(answers, is_added, seconds, tmp_path, monkeypatch, capsys):
    left, slept, shown = list(answers), [], []

    def document(kind, path, *_, **__):
        if isinstance(found := DOCUMENTS.get(path) or left.pop(0), BaseException):
            raise found
        return msgspec.convert(found, kind)

    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept))
    monkeypatch.setattr(remote, "time", clock)
    backend = remote.RemoteBackend(SimpleNamespace(url="", document=document), print)
    write_tree(tmp_path, {"m.py": "def f(): pass"})
    module = backend.course.module("m")
    check = Check(backend, [module], tmp_path / "m.py", None, False, "after the report")
    assert check.once(shown.extend) == shown and shown[0].report.status == Status.FAIL
    assert ("Look at line 3" in capsys.readouterr().out) == is_added
    assert (sum(slept), left) == (seconds, [])
