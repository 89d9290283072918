"""A submission's code as text to read and compare."""

import difflib
import importlib.util

from grader.classroom.access.permissions import check_may_see_reference
from grader.classroom.access.viewer import Viewer
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions.listing import uploads_of
from grader.errors import InvalidSubmissionError
from grader.submission.file_names import is_python, stands_for
from grader.submission.uploads import unpack
from grader.text import clean

MAX_FILES_SHOWN = 8
# Highlighting and diffing both take quadratic time on some inputs.
MAX_CHARS_SHOWN = 40_000
MAX_LINES_SHOWN = 1000


def python_files(viewer: Viewer, submission: Submission) -> list[tuple[str, str]]:
    """The name and text of each Python file, with the module's own file first."""
    try:
        files = [file for file in unpack(uploads_of(submission)) if is_python(file.name)]
    except InvalidSubmissionError:
        return []
    if module := viewer.course.modules.get(submission.module):
        files.sort(
            key=lambda file: (
                not file.name.endswith(module.manifest.file),
                not stands_for(file.path.name, module.file_name),
            )
        )
    return [(file.name, _text(file.content)) for file in files[:MAX_FILES_SHOWN]]


def diff(viewer: Viewer, submission: Submission, against: str) -> str:
    def main_text(of: Submission) -> str:
        return next((text for _, text in python_files(viewer, of)), "")

    if against == "reference":
        module = viewer.module(submission.module)
        check_may_see_reference(viewer, module)
        before = _text(module.reference)
    else:
        before = main_text(viewer.submission(against))
    lines = (before.splitlines(), main_text(submission).splitlines())
    return "\n".join(difflib.unified_diff(*lines, against, submission.id, lineterm=""))


def _text(content: bytes) -> str:
    try:
        text = importlib.util.decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        return "# This file cannot be shown as text."
    shown = "\n".join(text[:MAX_CHARS_SHOWN].split("\n")[:MAX_LINES_SHOWN])
    return clean(shown, len(shown)) + ("" if shown == text else "\n# The rest is not shown.")
