"""A student's notebook as it is shown. Nothing in it can run, link or fetch."""

import re
from dataclasses import dataclass, field
from typing import Any

from grader.course.notebooks import Cell, read_cells
from grader.errors import NotebookError
from grader.submission.limited import TooCostlyError, limited
from grader.submission.notebooks import limit_for
from grader.text import clean

MAX_CELLS_SHOWN = 500
MAX_OUTPUTS_SHOWN = 20
MAX_TEXT_CHARS = 400_000
MAX_IMAGE_CHARS = 16 * 2**20
THE_REST = "<p>The rest is not shown.</p>"

_CELL_CHARS = 20_000
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
_NOT_SHOWN = "(This output is not shown.)"


@dataclass(frozen=True)
class Output:
    text: str = ""
    image: str = ""
    """A `data:` address."""


@dataclass(frozen=True)
class ShownCell:
    number: int
    is_code: bool
    content: str
    """Python, or else HTML that is safe."""
    outputs: list[Output] = field(default_factory=list)


def shown_cells(content: bytes) -> list[ShownCell]:
    """Empty if it cannot be read."""
    try:
        return limited(limit_for(content), _shown, content)
    except (NotebookError, TooCostlyError):
        return []


def _shown(content: bytes) -> list[ShownCell]:
    from grader.course.briefs import inert_html

    shown: list[ShownCell] = []
    chars = image_chars = 0
    for number, cell in enumerate(read_cells(content), 1):
        if number > MAX_CELLS_SHOWN or chars > MAX_TEXT_CHARS:
            return [*shown, ShownCell(number, False, THE_REST)]
        text, outputs = clean(cell.source, _CELL_CHARS), []
        for output in _outputs(cell):
            image_chars += len(output.image)
            outputs.append(
                Output(_NOT_SHOWN) if output.image and image_chars > MAX_IMAGE_CHARS else output
            )
        chars += len(text) + sum(len(output.text) for output in outputs)
        is_code = cell.cell_type == "code"
        shown.append(ShownCell(number, is_code, text if is_code else inert_html(text), outputs))
    return shown


def _outputs(cell: Cell) -> list[Output]:
    attached = [{"data": each} for each in cell.attachments.values()]
    saved = [*cell.outputs, *attached]
    more = [Output(_NOT_SHOWN)] if len(saved) > MAX_OUTPUTS_SHOWN else []
    return [*map(_output, saved[:MAX_OUTPUTS_SHOWN]), *more]


def _output(saved: dict[str, Any]) -> Output:
    """HTML, SVG and scripts are never taken. Jupyter saves a plain text beside them."""
    data = saved["data"] if isinstance(saved.get("data"), dict) else {}
    for kind in ("image/png", "image/jpeg"):
        if isinstance(image := data.get(kind), str) and _BASE64.fullmatch(image):
            return Output(image=f"data:{kind};base64,{''.join(image.split())}")
    if saved.get("output_type") == "error":
        text = f"{saved.get('ename')}: {saved.get('evalue')}"
    else:
        text = str(saved.get("text") or data.get("text/plain") or _NOT_SHOWN)
    return Output(clean(_COLOURS.sub("", text)))
