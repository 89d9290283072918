"""Courses that are made as an instructor makes them."""

import json
import os
import re
import subprocess

from tests.support.commands import call_command
from tests.support.files import write_tree
from tests.support.paths import BIN, ROOT


def new_module(folder, files, *arguments, module="m", **settings):
    """`grader new` on these files, which go into `folder/own`. The course is `folder/course`."""
    own = write_tree(folder / "own" / module, files)
    arguments = (module, *arguments, "--course", folder / "course")
    return call_command("grader", "new", *arguments, cwd=own, **settings)


def checked(folder, files, *arguments, module="m", course="course"):
    """The report of `ol check` on these files."""
    work = write_tree(folder / f"work{len(os.listdir(folder))}", files)
    arguments = (module, ".", "--course", folder / course, "--json", *arguments)
    done = call_command("ol", "check", *arguments, cwd=work)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def failed(report):
    return {
        test["name"]: test["message"] for test in report["tests"] if test["verdict"] != "passed"
    }


def follow(page, folder, **settings):
    """Run each `$` line of a page's console blocks. It must print the lines that follow it."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    steps = [step for block in blocks for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
    assert len(steps) > 2
    for step in steps:
        command, expected = re.fullmatch(
            r"(.*?<<'EOF'\n(?s:.*?)\nEOF|.*)\n((?s:.*))", step
        ).groups()
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"} | settings
        done = subprocess.run(
            ["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert all(line.endswith(" ...") for line in done.stderr.splitlines()), done.stderr
        for line in filter(lambda line: line.strip() != "...", expected.splitlines()):
            assert line in done.stdout, command
