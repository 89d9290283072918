"""The bridge's own errors. None of them can make a catalog's test pass."""


class CannotCrossError(Exception):
    """A value cannot be sent. The host ends the test."""


class DeniedError(AttributeError, TypeError):
    """The student's side asked for more than it was lent."""


class NotPermittedError(Exception):
    """A test would have shown its data to a student's object. It fails even if it catches this."""
