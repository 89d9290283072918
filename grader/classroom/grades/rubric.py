"""A module's rubric: the items that staff can give a submission by hand."""

from collections import Counter
from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, StrictInt, Tag, model_validator

from grader.classroom.fields import Line, Prose, WholeInput

MAX_ITEMS = 100

ItemId = (
    Annotated[StrictInt, Field(ge=0, lt=2**53), Tag("number")]
    | Annotated[Line, Field(min_length=1), Tag("text")]
)
"""1 and "1" are the same item."""
ItemText = Annotated[Prose, Field(min_length=1)]
ItemPercent = Annotated[float, Field(ge=-100, le=100)]
"""Of the whole module. A deduction is negative."""


class RubricItem(WholeInput):
    id: ItemId
    text: ItemText
    percent: ItemPercent


class Rubric(WholeInput):
    items: Annotated[list[RubricItem], Field(max_length=MAX_ITEMS)] = []

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        for key, times in Counter(str(item.id) for item in self.items).most_common(1):
            if times > 1:
                raise ValueError(f"two items have the id {key}")
        return self

    def among(self, ids: Collection[str]) -> list[RubricItem]:
        """An id that the rubric has lost counts for nothing, until an item has it again."""
        return [item for item in self.items if str(item.id) in ids]
