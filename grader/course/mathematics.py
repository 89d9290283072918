"""LaTeX as MathML. latex2mathml passes over much that it does not know, so its work is checked."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml.commands import MATRICES
from latex2mathml.converter import convert_to_element

# Environments that latex2mathml lacks, and those of its own that look the same.
_STAND_INS = {
    **dict.fromkeys(("aligned", "alignedat", "alignat", "flalign", "eqnarray"), "align*"),
    **dict.fromkeys(("gathered", "gather", "multline"), "matrix"),
    "dcases": "cases",
}
_NEED_NO_LAYOUT = ("equation", "equation*", "displaymath", "math")
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([^{}]*)\}(\[[tbc]\]|(?<=at\})\{\d+\})?")
_UNSEEN = re.compile(r"\\label\{[^{}]*\}|(?<=\\\\)\[-?[\d.]+[a-z]{2}\]")
_TAG = re.compile(r"\\tag\{([^{}]*)\}")
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}


class MathematicsError(Exception):
    pass


def to_mathml(latex: str, block: bool) -> str:
    _check_signs(latex)
    known = _ENVIRONMENT.sub(_known_environment, _UNSEEN.sub("", latex))
    known = _TAG.sub(r"\\qquad\\text{(\1)}", known)
    try:
        tree = convert_to_element(known, display="block" if block else "inline")
    except Exception as error:  # Its errors have no common base, and no text.
        raise MathematicsError("a part of it is missing or out of place") from error
    for element in tree.iter():
        _check(element)
        # Its own serialiser would let `\text{<b>}` through as markup.
        element.text = element.text and html.unescape(element.text)
    return tostring(tree, encoding="unicode")


def _check_signs(latex: str) -> None:
    signs = re.sub(r"\\.|%.*\n", "", latex)
    if "%" in signs:
        raise MathematicsError(r"% hides the rest of it, unless it is written \%")
    if signs.count("{") != signs.count("}"):
        raise MathematicsError("its braces do not pair up")


def _known_environment(match: re.Match[str]) -> str:
    side, name = match[1], match[2]
    if stand_in := _STAND_INS.get(name.removesuffix("*")):
        # Without the braces, a first `[a]` or `{c}` would be taken for the columns' alignment.
        return rf"\{side}{{{stand_in}}}" + ("{}" if side == "begin" else "")
    if f"\\{name}" not in MATRICES and name not in _NEED_NO_LAYOUT:
        raise MathematicsError(f"the environment {name} is not known")
    return match[0]


def _check(element: Element) -> None:
    text = element.text or ""
    if element.tag == "mi" and text in ("&", "}"):
        raise MathematicsError(f"{text} is out of place")
    if element.tag == "mi" and text in (r"\nonumber", r"\notag"):
        element.text = ""
    elif element.tag == "mi" and text == r"\arg":
        element.tag, element.text = "mo", "arg"
    elif element.tag == "mo" and text in ("&#x02016;", "&#x0007C;") and not element.attrib:
        element.set("stretchy", "false")  # Or a bar with a subscript is drawn lower than its pair.
    if len(element) < _PARTS.get(element.tag, 0):
        raise MathematicsError("a part of it is missing")
