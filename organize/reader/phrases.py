"""Judgements about inline elements: images, buttons, spacing and CSS that changes meaning."""

import re
from typing import Final

from selectolax.lexbor import LexborNode

from plait.organize.reader.addresses import image_source
from plait.organize.reader.layout import (
    HEADINGS,
    IMAGE,
    KEEP_LINES,
    LINK,
    MATH,
    STRUCK,
    SUB,
    SUP,
    Attributes,
    Box,
    Piece,
    Style,
)
from plait.organize.reader.visibility import first_words

_KEEPS_LINES: Final = re.compile(r"white-?space(?:\s*:\s*|-)(?:pre|break-spaces)")
_MAX_ICON: Final = 64


def image(node: LexborNode, attributes: Attributes, style: Style, box: Box) -> Piece | None:
    """What an `img` adds to the text: a picture, a formula, a word or nothing."""
    alt = attributes.get("alt") or ""
    names = (attributes.get("class") or "").split()
    if alt and ("latex" in names or "math" in names or "tex" in names):
        return alt.strip("$ "), Style(MATH)
    if alt and ("emoji" in names or "wp-smiley" in names):
        return alt, style
    if _is_icon(attributes, names):
        # In a sentence or a cell, a tick or an arrow says something.
        return (alt, style) if box.tag in ("td", "th", "p") and len(alt) < 30 else None
    source = image_source(attributes) or _picture_source(node)
    return (alt, Style(IMAGE | style.marks & LINK, style.href, source)) if source else None


def is_text_button(node: LexborNode, attributes: Attributes, box: Box, before: list[Piece]) -> bool:
    """Whether a button is a fold's title or part of a sentence, and not just a control."""
    if box.tag in HEADINGS or box.tag in ("dt", "th", "summary"):
        return True
    label = first_words(node)
    if label.lower().startswith("copy"):
        return False
    return (
        (box.tag == "p" and bool(before))
        or attributes.get("role") == "tab"
        or len(label) > (10 if "aria-expanded" in attributes else 30)
    )


def needs_space(node: LexborNode, tag: str, text_before: str) -> bool:
    """Whether only a style sheet keeps an element apart from the one before it."""
    last = text_before[-1:]
    if last.isspace() or not last.isascii() or tag in ("sup", "sub", "code"):
        return False
    before = node.prev
    if before is None or not before.is_element_node:
        return False
    if tag == "a" and before.tag == "a":
        return True
    first = first_words(node)[:1] if last.islower() or last.isdigit() or last in ":%" else ""
    return bool(first) and (
        first.isupper() or first in "$€£" or (first.isdigit() and not last.isdigit())
    )


def restyled(style: Style, css: str) -> Style:
    """Apply the few CSS properties that change what text says."""
    marks = style.marks
    if "line-through" in css:
        marks |= STRUCK
    if "vertical-align" in css and (shift := re.search(r"vertical-align\s*:\s*su(per|b)", css)):
        marks |= SUP if shift[1] == "per" else SUB
    if "space" in css and _KEEPS_LINES.search(css):
        marks |= KEEP_LINES
    return style if marks == style.marks else Style(marks, style.href)


def _is_icon(attributes: Attributes, names: list[str]) -> bool:
    sizes = [size for size in map(attributes.get, ("width", "height")) if size]
    return "avatar" in names or (
        len(sizes) == 2
        and all(len(s) == 2 and s.isdecimal() and int(s) <= _MAX_ICON for s in sizes)
    )


def _picture_source(image: LexborNode) -> str:
    before = image.prev
    if before is not None and before.is_text_node:
        before = before.prev
    return image_source(before.attributes) if before and before.tag == "source" else ""
