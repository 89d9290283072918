"""The figures that a solution makes with matplotlib, kept until the host asks for them."""

import contextlib
import functools
import io
import itertools
import warnings
from collections import deque
from typing import Any

from ..protocol.messages import MAX_FIGURE_BYTES, MAX_FIGURES
from .after_import import after_import

_PIXELS = (720, 360)


class FigureLog:
    def __init__(self) -> None:
        # A figure that is closed can still be drawn.
        self._figures: deque[tuple[int, Any]] = deque(maxlen=MAX_FIGURES)
        self._drawn: set[int] = set()
        """Those that the code itself has drawn, which matplotlib no longer calls stale."""
        self._numbers = itertools.count()

    def start(self) -> None:
        after_import("matplotlib.figure", self._watch)
        after_import("matplotlib.backend_bases", _show_quietly)

    @property
    def has_news(self) -> bool:
        return bool(self._figures) and bool(self._changed())

    def draw(self, at_most: int) -> dict[int, bytes]:
        """Each figure that has changed, by its number. One that is not worth showing is empty."""
        images: dict[int, bytes] = {}
        for number, figure in self._changed():
            images[number] = b""
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                if figure.axes and sum(map(bool, images.values())) < at_most:
                    images[number] = _as_png(figure)
            figure.stale = False
            self._drawn.discard(id(figure))
        return images

    def _changed(self) -> list[tuple[int, Any]]:
        return [(n, each) for n, each in self._figures if each.stale or id(each) in self._drawn]

    def _watch(self, module: Any) -> None:
        make, draw = module.Figure.__init__, module.Figure.draw

        @functools.wraps(draw)
        def draw_and_note(figure: Any, renderer: Any) -> None:
            self._drawn.add(id(figure))
            draw(figure, renderer)

        @functools.wraps(make)
        def make_and_keep(figure: Any, *args: Any, **kwargs: Any) -> None:
            make(figure, *args, **kwargs)
            self._figures.append((next(self._numbers), figure))

        module.Figure.__init__, module.Figure.draw = make_and_keep, draw_and_note


def _show_quietly(module: Any) -> None:
    """Without a display, `plt.show()` would warn that it cannot."""
    module.FigureManagerBase.show = lambda manager: None


def _as_png(figure: Any) -> bytes:
    for pixels in _PIXELS:
        dots = pixels / max(figure.get_size_inches())
        figure.savefig(image := io.BytesIO(), format="png", dpi=dots, bbox_inches="tight")
        if image.tell() <= MAX_FIGURE_BYTES:
            return image.getvalue()
    return b""
