"""Find the TeX behind a rendered formula, or write it from MathML."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from selectolax.lexbor import LexborNode

from plait.organize.reader.layout import CODE, IMAGE, MATH, Piece, Style

# Elements that wrap one formula, in KaTeX, MathJax, MediaWiki, Sphinx and Pandoc.
WRAPPER_CLASSES: Final = frozenset({
    "katex", "katex-display", "mwe-math-element", "math", "arithmatex", "math-container",
})  # fmt: skip
# MathJax 2 draws these beside the script element that holds the source.
DRAWING_CLASSES: Final = frozenset({
    "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display",
    "MathJax_CHTML", "MJXc-display",
})  # fmt: skip
# TeX left in the text for a script to typeset. Bounded, so that an unclosed opener is cheap.
_DELIMITED: Final = re.compile(
    r"\\\(((?:(?!\\\().){1,2000}?)\\\)|\\\[((?:(?!\\\[).){1,4000}?)\\\]|\$\$([^$]{1,4000})\$\$"
    r"|\$(?=[^\s$])([^$\n]{1,300})(?<=\S)\$(?!\d)",
    re.S,
)
_SOURCE_ATTRIBUTES: Final = ("alttext", "data-latex", "data-tex", "data-math")
_TEMPLATES: Final = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_SPECIAL: Final = re.compile(r"[{}%#&$_]")
_INVISIBLE_OPERATORS: Final = re.compile("[\u2061-\u2064]")
_MAX_DEPTH: Final = 40
_MAX_SEARCH: Final = 12


def formula(node: LexborNode) -> tuple[str, bool] | None:
    """The TeX of a formula element and whether it is displayed, or None if it has none."""
    attributes = node.attributes
    classes = attributes.get("class") or ""
    displayed = (
        node.tag == "div" or "display" in classes or attributes.get("display") in ("block", "true")
    )
    if node.tag == "script":
        return _tidy(node.text()), "mode=display" in (attributes.get("type") or "")
    for name in _SOURCE_ATTRIBUTES:
        if source := attributes.get(name):
            return _tidy(source), displayed
    if node.tag == "math":
        annotation = node.css_first('annotation[encoding*="tex" i]')
        return _tidy(annotation.text() if annotation else _from_mathml(node, 0)), displayed
    if (math := _math_within(node)) and (found := formula(math)):
        return found[0], displayed or found[1]
    match = _DELIMITED.fullmatch(node.text(deep=False).strip())
    if match:
        return _tidy(match[match.lastindex or 0]), displayed or match.lastindex in (2, 3)
    return None


def split_delimited(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Make formulas of the delimited TeX in running text."""
    for text, style in pieces:
        position = 0
        if not style.marks & (CODE | IMAGE | MATH):
            for match in _DELIMITED.finditer(text):
                yield text[position : match.start()], style
                yield _tidy(match[match.lastindex or 0]), Style(MATH)
                position = match.end()
        yield text[position:], style


def _math_within(wrapper: LexborNode) -> LexborNode | None:
    """The MathML near the top of a wrapper that holds no prose of its own."""
    queue = [wrapper]
    for node in queue:
        if node.tag == "math":
            return node
        if node.tag not in ("p", "svg", "mjx-math") and not node.text(deep=False).strip():
            queue.extend(node.iter())
        if len(queue) > _MAX_SEARCH:
            break
    return None


def _tidy(tex: str) -> str:
    # A comment ends at its line, and the lines are about to be joined.
    tex = " ".join(re.sub(r"(?<!\\)%.*\n", " ", tex).split())
    if tex.startswith((r"{\displaystyle ", r"{\textstyle ")) and tex.endswith("}"):
        return tex.partition(" ")[2][:-1].strip()
    return tex


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag in ("annotation", "annotation-xml", "mphantom") or not node.is_element_node:
        return ""
    if tag in ("mi", "mn", "mo", "mtext", "ms") or depth > _MAX_DEPTH:
        text = _SPECIAL.sub(r"\\\g<0>", _INVISIBLE_OPERATORS.sub("", node.text().strip()))
        if tag == "mtext" and text:
            return rf"\text{{{text}}}"
        return rf"\mathrm{{{text}}}" if tag == "mi" and len(text) > 1 else text
    parts = [_from_mathml(child, depth + 1) for child in node.iter() if child.is_element_node]
    if tag in _TEMPLATES:
        return _TEMPLATES[tag].format(*parts, "", "", "")
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        return node.attrs.sget("open", "(") + ",".join(parts) + node.attrs.sget("close", ")")
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts) or node.text(deep=False).strip()
