"""A pair side by side, for the site, and one HTML file that needs nothing else."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources

import jinja2
from markupsafe import Markup

from grader.similarity import wording
from grader.similarity.results import Comparison, Pair, Region
from grader.similarity.works import Work
from grader.submission.display import highlighted
from grader.text import clean

MAX_PAIRS_SHOWN = 50

_MAX_LINES = 1500
_MAX_LINE_CHARS = 400
_AROUND_A_REGION = 3


@dataclass(frozen=True)
class _Line:
    number: int
    html: Markup
    match: int
    kind: str
    """Of a matching line: "rare" or "common"."""
    begins_region: bool
    begins_match: bool


def style() -> str:
    """The style sheet that `side_by_side` needs. It touches nothing else on a page."""
    return (resources.files(__package__) / "templates" / "sides.css").read_text()


def side_by_side(pair: Pair, first: Work, second: Work, anchor: str = "pair") -> Markup:
    """HTML with no style or script in it. Its ids begin with `anchor`."""
    sides = [
        (work, _files(work, regions))
        for work, regions in ((first, pair.first_regions), (second, pair.second_regions))
    ]
    return Markup(_templates().get_template("sides.html").render(sides=sides, anchor=anchor))


def document(
    title: str,
    comparison: Comparison,
    works: Mapping[str, Work],
    pairs: Iterable[Pair] | None = None,
) -> str:
    """With `pairs`, it has only those, and names nobody else. `works` are by their ids."""
    shown = comparison.pairs[:MAX_PAIRS_SHOWN] if pairs is None else list(pairs)
    template = _templates().get_template("document.html")
    return template.render(
        title=title,
        comparison=comparison,
        works=works,
        pairs=shown,
        is_of_class=pairs is None,
        side_by_side=side_by_side,
    )


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["wording"] = wording
    return templates


def _files(work: Work, regions: list[Region]) -> dict[str, list[_Line | None]]:
    """None stands for lines that are not shown. A long work keeps those around its regions."""
    texts = {file: text.removesuffix("\n").split("\n") for file, text in work.code.files.items()}
    is_long = sum(map(len, texts.values())) > _MAX_LINES
    files: dict[str, list[_Line | None]] = {}
    begun: set[int] = set()
    room = _MAX_LINES
    for file, lines in texts.items():
        own = [region for region in regions if region.file == file]
        matches = {n: r.match for r in own for n in range(r.first_line, r.last_line + 1)}
        kinds = {n: "rare" for r in own for n in r.rare_lines}
        kinds |= {n: "common" for r in own for n in r.common_lines}
        near = {n + d for n in matches for d in range(-_AROUND_A_REGION, _AROUND_A_REGION + 1)}
        numbers = [n for n in range(1, len(lines) + 1) if n in near or not is_long][:room]
        room -= len(numbers)
        code = "".join(f"{_cut(lines[n - 1])}\n" for n in numbers)
        shown = files[file] = []
        before = 0
        for number, html in zip(numbers, highlighted((code,))[0], strict=False):
            match = matches.get(number, 0)
            begins = bool(match) and matches.get(number - 1) != match
            shown += [None] if number > before + 1 else []
            kind, is_first = kinds.get(number, ""), begins and match not in begun
            shown.append(_Line(number, Markup(html), match, kind, begins, is_first))
            begun.add(match)
            before = number
        shown += [None] if before < len(lines) else []
    return files


def _cut(line: str) -> str:
    return clean(line[:_MAX_LINE_CHARS]) + (" [cut]" if line[_MAX_LINE_CHARS:] else "")
