import subprocess
import sys

import pytest

from grader.sandbox.host.container import Container
from tests.support.commands import call_command
from tests.support.courses import RV
from tests.support.files import write_tree
from tests.support.paths import ROOT


@pytest.fixture
def launched(pool, monkeypatch):
    """The process of each template with pytest that is launched."""
    if pool.runtime.why_no_templates:
        pytest.skip(pool.runtime.why_no_templates)
    processes, launch = [], Container.launch

    def noted(runtime, with_pytest, *arguments):
        container = launch(runtime, with_pytest, *arguments)
        if with_pytest:
            processes.append(container._launched.process)
        return container

    monkeypatch.setattr(Container, "launch", noted)
    return processes


def test_a_check_uses_the_template_that_was_started_for_it(launched, tmp_path):
    write_tree(tmp_path, {"rv.py": RV.reference})
    assert call_command("ol", "check", RV.id, cwd=tmp_path).returncode == 0
    assert [process.returncode is not None for process in launched] == [True]


def test_one_that_is_not_used_is_ended(launched, tmp_path):
    assert call_command("ol", "check", "no-such-module", cwd=tmp_path).returncode == 5
    assert [process.returncode is not None for process in launched] == [True]


@pytest.mark.parametrize("arguments", [["status"], ["check", "--help"], ["check", "--remote"]])
def test_other_commands_start_none(launched, tmp_path, arguments):
    call_command("ol", *arguments, cwd=tmp_path)
    assert not launched


def test_it_comes_before_the_commands_are_imported():
    code = "import sys, grader.cli.ol, grader.sandbox.host.templates; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert not loaded & {"typer", "grader.course", "grader.grading"}
