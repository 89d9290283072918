"""What exports remember from one time to the next."""

from sqlalchemy import PrimaryKeyConstraint, String
from sqlalchemy.orm import Mapped, mapped_column

from grader.classroom.storage.tables.base import InCourse


class CanvasColumn(InCourse):
    """Where a module's grades went last time."""

    __tablename__ = "canvas_columns"
    __table_args__ = (PrimaryKeyConstraint("course_id", "module"),)

    module: Mapped[str] = mapped_column(String(100))
    assignment: Mapped[str] = mapped_column(String(30))
    """Canvas's id for it. Empty if the module was left out."""
