"""The errors that the grader raises on purpose."""


class GraderError(Exception):
    """Something that is not a verdict on a student's code. The text is fit to show as it is."""


class UsageError(GraderError):
    """The caller asked for something that cannot be done."""


class NotFoundError(UsageError):
    pass


class UnknownModuleError(NotFoundError):
    pass


class ConflictError(UsageError):
    """The request is sound, but what is stored rules it out."""


class ForbiddenError(UsageError):
    pass


class TooSoonError(UsageError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class ServerError(GraderError):
    """A server refused, or could not be reached."""


class CourseError(GraderError):
    """A course is broken. Trying again will not help."""


class NoVersionError(CourseError, ConflictError):
    """A course's first files are being checked, or were refused."""

    def __init__(self) -> None:
        super().__init__("This course is not ready: its first files have not been accepted yet.")


class NotebookError(GraderError):
    """The text says what is wrong with a notebook, and follows its name."""


class BuildError(CourseError):
    """A course's packages or data cannot be made ready."""


class RuntimeUnavailableError(GraderError):
    """No container can be started here. The text says how to mend that."""


class SandboxError(GraderError):
    """A container failed through no fault of the code inside. Trying again may help."""


class ReferenceFailedError(SandboxError):
    """The reference failed a test, so nobody knows what that test may ask of a solution."""


class InvalidSubmissionError(GraderError):
    """There is nothing to grade. The text names the cause and the cure."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        """`file` and `line` are where the cause is, if it is in one line of the student's code."""
        super().__init__(message)
        self.file = file
        self.line = line


class LimitError(InvalidSubmissionError):
    """An upload is past a stated limit."""
