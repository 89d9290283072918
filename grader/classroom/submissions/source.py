"""A submission's code as text to read and compare."""

from grader.classroom.access.permissions import check_may_see_reference
from grader.classroom.access.viewer import Viewer
from grader.classroom.storage.tables import Submission
from grader.classroom.submissions.listing import uploads_of
from grader.errors import InvalidSubmissionError
from grader.submission import display
from grader.submission.file_names import is_python, stands_for
from grader.submission.uploads import unpack

MAX_FILES_SHOWN = 8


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
    texts = display.texts([file.content for file in files[:MAX_FILES_SHOWN]])
    return [(file.name, text) for file, text in zip(files, texts, strict=False)]


def diff(viewer: Viewer, submission: Submission, against: str) -> str:
    def main_text(of: Submission) -> str:
        return next((text for _, text in python_files(viewer, of)), "")

    if against == "reference":
        module = viewer.module(submission.module)
        check_may_see_reference(viewer, module)
        (before,) = display.texts([module.reference])
    else:
        before = main_text(viewer.submission(against))
    return display.diff(before, main_text(submission), against, submission.id)
