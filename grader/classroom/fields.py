"""The base class and the types of what people type, in a form or as JSON."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from grader.text import clean

MAX_TEXT_CHARS = 4000
PAGE_SIZE = 50
"""The rows on a page of a list."""

_Clean = AfterValidator(lambda text: clean(text, MAX_TEXT_CHARS))

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), _Clean]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT_CHARS), _Clean]
PageNumber = Annotated[int, Field(ge=1, le=10**6)]


class Input(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, values: Any) -> Any:
        if isinstance(values, dict):
            return {name: value for name, value in values.items() if value != "" and name != "csrf"}
        return values


class WholeInput(Input):
    """It replaces all that was set before, so a misspelt key must not pass for a missing one."""

    model_config = ConfigDict(extra="forbid")
