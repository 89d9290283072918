"""Which lines of a student's files a report is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from grader.course.model import Module
from grader.grading.naming import stands_for
from grader.grading.report import Finding
from grader.grading.uploads import File


@dataclass(frozen=True)
class Place:
    path: str
    line: int


def mentioned_lines(text: str, names: Iterable[str]) -> list[int]:
    """The lines that tracebacks and our own messages name in a file that goes by `names`."""
    mention = rf'\b(?:{"|".join(map(re.escape, names))})"?, line (\d{{1,9}})'
    return [int(line) for line in re.findall(mention, text)]


def place_of(finding: Finding, module: Module, files: list[File]) -> Place | None:
    """The innermost line that is named, or else the definition of the function at fault."""
    on_disk = [file for file in files if file.origin]
    on_disk.sort(key=lambda file: not file.name.endswith(module.manifest.file))
    on_disk.sort(key=lambda file: not stands_for(file.path.name, module.file_name))
    if len(on_disk) > 1 and not stands_for(on_disk[0].path.name, module.file_name):
        return None
    for file in on_disk:
        names = [file.path.name, *([module.file_name] if file is on_disk[0] else [])]
        lines = mentioned_lines(finding.traceback, names)[::-1]
        if lines := lines or mentioned_lines(finding.message, names):
            return Place(file.origin, min(lines[0], len(file.content.splitlines()) or 1))
    if not on_disk:
        return None
    said = " ".join([finding.code, finding.message, *finding.tests])
    at_fault = [name for name in module.manifest.functions if name in said]
    for name in sorted(at_fault, key=said.index):
        for number, line in enumerate(on_disk[0].content.splitlines(), 1):
            if re.match(rf"(def|class)\s+{re.escape(name)}\b".encode(), line):
                return Place(on_disk[0].origin, number)
    return Place(on_disk[0].origin, 1)
