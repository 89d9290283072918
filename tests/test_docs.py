import re

import pytest
import typer.main

from grader.cli import staff, student
from grader.settings import Settings
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def commands(command, path):
    if inner := getattr(command, "commands", None):
        return [each for name in inner for each in commands(inner[name], [*path, name])]
    return [(path, command)]


@pytest.mark.parametrize(("program", "app"), [("ol", student.app), ("grader", staff.app)])
def test_the_reference_lists_every_command_and_option(program, app):
    entries = re.split(r"\n(?=\S)", (ROOT / "docs/reference.md").read_text())
    for path, command in commands(typer.main.get_command(app), [program]):
        start = re.compile(" ".join(rf"(\w+\|)*{word}(\|\w+)*" for word in path))
        listed = " ".join(filter(start.match, entries))
        assert listed, path
        for parameter in command.params:
            names = [
                name for name in (*parameter.opts, *parameter.secondary_opts) if name[0] == "-"
            ]
            assert not names or any(name in listed for name in names), (path, names)


def test_every_setting_is_described():
    page = "".join(
        (ROOT / f"docs/{name}.md").read_text() for name in ("operating", "sign-on", "mail")
    )
    assert not [
        name for name in Settings.model_fields if f"| `GRADER_{name.upper()}` |" not in page
    ]


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
