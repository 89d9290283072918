"""A submission's code as text to read and compare."""

import contextlib

from grader.classroom.access.permissions import check_may_see_reference
from grader.classroom.access.viewer import Viewer
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions.listing import uploads_of
from grader.errors import InvalidSubmissionError
from grader.submission import display
from grader.submission.choosing import choose_files, within_home
from grader.submission.file_names import is_code
from grader.submission.uploads import File, unpack

MAX_FILES_SHOWN = 8


def unpacked(submission: Submission) -> list[File]:
    """With zips opened. Empty if one cannot be."""
    try:
        return unpack(uploads_of(submission))
    except InvalidSubmissionError:
        return []


def code_files(
    viewer: Viewer, submission: Submission, among: list[File] | None = None
) -> list[tuple[File, str]]:
    """The first few Python files and notebooks. Those that were graded come with their names.

    `among` spares unpacking again.
    """
    files = [file for file in among or unpacked(submission) if is_code(file.name)]
    if not files:
        return []
    graded: dict[str, File] = {}
    if module := viewer.course.modules.get(submission.module):
        with contextlib.suppress(InvalidSubmissionError):
            graded = choose_files(
                viewer.course, module, within_home(viewer.course, module, files), True, []
            )
    others = [(file, "") for file in files if not any(file is each for each in graded.values())]
    return [
        *((file, name) for name, file in graded.items()),
        *others[: max(0, MAX_FILES_SHOWN - len(graded))],
    ]


def diff(viewer: Viewer, submission: Submission, against: str) -> str:
    main = module.manifest.file if (module := viewer.course.modules.get(submission.module)) else ""

    def code(of: Submission) -> dict[str, bytes]:
        files = code_files(viewer, of)
        if module and module.parts[1:]:
            return {name: display.code_of(file) for file, name in files if name}
        return {main: display.code_of(files[0][0]) if files else b""}

    if against == "reference":
        check_may_see_reference(viewer, shown := viewer.module(submission.module))
        before = shown.references
    else:
        before = code(viewer.submission(against))
    return display.diff_of_files(before, code(submission), against, submission.id)
