"""One pass over the DOM that lays the visible page out as boxes and blocks."""

import re
from collections.abc import Iterator
from typing import Final, Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plait.organize.reader import code, formulas
from plait.organize.reader.addresses import image_source
from plait.organize.reader.layout import (
    BOLD,
    BREAK,
    CODE,
    HEADINGS,
    IMAGE,
    ITALIC,
    KEEP_LINES,
    LINK,
    MATH,
    STRUCK,
    SUB,
    SUP,
    VERBATIM,
    Attributes,
    Block,
    Box,
    Layout,
    Piece,
    Style,
)
from plait.organize.reader.limits import check_elements
from plait.organize.reader.roles import (
    LANDMARK_ROLES,
    LANDMARK_TAGS,
    Role,
    is_only_furniture,
    role_of,
)
from plait.organize.reader.visibility import Sight, Visibility, first_words

_BOXES: Final = HEADINGS | {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details",
    "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header",
    "hgroup", "legend", "li", "main", "menu", "nav", "ol", "p", "search", "section", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_SKIPPED: Final = frozenset({
    "-comment", "audio", "canvas", "datalist", "embed", "iframe", "link", "map", "meta", "noembed",
    "noframes", "object", "rp", "select", "source", "style", "svg", "textarea", "title", "video",
})  # fmt: skip
_MARKS: Final = {
    "b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC, "var": ITALIC, "dfn": ITALIC,
    "s": STRUCK, "del": STRUCK, "strike": STRUCK, "sup": SUP, "sub": SUB,
    "code": CODE, "kbd": CODE, "samp": CODE, "tt": CODE,
}  # fmt: skip
_SPECIAL: Final = frozenset({
    "br", "hr", "img", "input", "listing", "math", "mjx-container", "pre", "q", "rt", "script",
    "xmp", "noscript", "dialog", "template",
})  # fmt: skip
_PROSE: Final = HEADINGS | {"p", "dt"}
_KEEPS_LINES: Final = re.compile(r"white-?space(?:\s*:\s*|-)(?:pre|break-spaces)")
_UNPRINTED: Final = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ue000-\uf8ff\U000e0000-\U000e007f]"
)
# A shorter fallback is a notice about scripts, not the page in another form.
_NOTICE: Final = 400
# How many landmarks a page may have searched, each at the cost of its size.
_MAX_PROBES: Final = 60
_LITTLE_PROSE: Final = 600
_MAX_ICON: Final = 64
_PLAIN: Final = Style()

# The children still to visit, their style, and the box that ends with them.
_Frame = tuple[Iterator[LexborNode], Style, Box | None]


def lay_out(tree: LexborHTMLParser, *, typeset: bool) -> Layout:
    """Lay out a parsed page. With `typeset`, TeX delimiters in its text mark formulas."""
    visibility = Visibility(tree)
    walk = _Walk(tree, visibility, typeset, _MAX_PROBES)
    layout = walk.run()
    shown = sum(len(block.text) for block in layout.blocks if len(block.text) > 40)
    if shown > _LITTLE_PROSE:
        return layout
    # With so little to read, the content may be hidden, or inside what passed for a landmark.
    veiled = _veiled_content(walk.hidden, shown)
    if veiled or walk.skipped:
        return _Walk(tree, visibility, typeset, _MAX_PROBES if veiled else 0, veiled).run()
    return layout


def _veiled_content(hidden: list[LexborNode], shown: int) -> int:
    """The hidden element that is the page itself, which a script shows once it has loaded."""
    for node in hidden[:200]:
        paragraphs = [len(p.text()) for p in node.css("p, h1, h2, h3")[:100]]
        if len(paragraphs) >= 3 and sum(paragraphs) > 300 + 3 * shown:
            return node.mem_id
    return 0


class _Walk:
    def __init__(
        self,
        tree: LexborHTMLParser,
        visibility: Visibility,
        typeset: bool,
        probes: int,
        veiled: int = 0,
    ) -> None:
        self._tree = tree
        self._visibility = visibility
        self._typeset = typeset
        self._veiled = veiled
        self._box = Box("body", {}, 0, 0, 0, 0, [])
        self._layout = Layout([self._box], [])
        self._pieces: list[Piece] = []
        self._hints: list[str] = []
        self._roles: dict[str, Role] = {}
        self._probes = probes
        self._telling = {"style", "hidden", "role", *(["id"] if visibility.ids else [])}
        self.skipped = False
        self.hidden: list[LexborNode] = []

    def run(self) -> Layout:
        body = self._tree.body
        if body is None:
            return self._layout
        self._box.attributes = body.attributes
        pieces = self._pieces
        elements = 0
        stack: list[_Frame] = [(body.iter(include_text=True), _PLAIN, self._box)]
        while stack:
            children, style, box = stack[-1]
            for node in children:
                tag = node.tag
                if tag == "-text":
                    text = node.text_content
                    if text and (pieces or not text.isspace()):
                        pieces.append((text, style))
                elif tag and tag not in _SKIPPED:
                    elements += 1
                    if not elements & 0xFFF:
                        check_elements(elements)
                    if frame := self._enter(node, tag, style):
                        stack.append(frame)
                        break
            else:
                stack.pop()
                if box is not None:
                    self._close(box)
        return self._layout

    def _enter(self, node: LexborNode, tag: str, style: Style) -> _Frame | None:
        """Take in one element. Returns a frame if its children are to be visited."""
        attributes = node.attributes
        if attributes:
            classes = attributes.get("class") or ""
            role = self._roles.get(classes)
            if role is None:
                role = self._roles[classes] = role_of(classes, self._visibility.classes)
            if role or not self._telling.isdisjoint(attributes):
                if self._passes_over(node, role, attributes, style):
                    return None
                if role == "listing":
                    return self._special(node, "pre", attributes, style)
                if role == "signature" and tag == "dt":
                    style = Style(CODE | VERBATIM)
                elif role == "lines" or "style" in attributes:
                    style = _restyled(style, f"{attributes.get('style')} {classes}")
        if tag in _BOXES:
            if tag in LANDMARK_TAGS and self._skips_landmark(node):
                return None
        elif tag in _SPECIAL:
            return self._special(node, tag, attributes, style)
        elif "-" not in tag or not self._stands_alone():
            return self._inline(node, tag, attributes, style)
        return node.iter(include_text=True), style, self._open(tag, attributes)

    def _passes_over(
        self, node: LexborNode, role: Role, attributes: Attributes, style: Style
    ) -> bool:
        """Whether an element's children are not to be read: unseen, furniture, or a formula's."""
        if role == "ornament":
            return True
        if role == "permalink" and (self._box.tag in HEADINGS or self._box.tag == "dt"):
            self._layout.has_permalinks = True
        # Some generators put the heading's own words inside its permalink.
        if role == "permalink" and not any(map(str.isalnum, first_words(node))):
            return True
        if (
            role == "suspect"
            or "style" in attributes
            or "hidden" in attributes
            or attributes.get("id") in self._visibility.ids
        ) and node.mem_id != self._veiled:
            sight = self._visibility.of(node, attributes)
            if sight is Sight.HIDDEN:
                self.hidden.append(node)
                return True
            if sight is Sight.FOLDED:
                attributes["class"] = f"{attributes.get('class') or ''} folded"
        if role == "menu" or attributes.get("role") in LANDMARK_ROLES:
            return self._skips_landmark(node)
        return role == "formula" and self._formula(node, style)

    def _fallback(self, node: LexborNode, attributes: Attributes, style: Style) -> _Frame | None:
        """Enter a `noscript`, which was parsed as text so that slips in it stay within it."""
        markup = node.text().strip()
        if node.parser is not self._tree or markup.startswith(("<iframe", "<style", "<link")):
            return None
        body = LexborHTMLParser(markup).body
        if body is None or 0 < len(body.text(strip=True)) < _NOTICE:
            return None
        box = self._open("noscript", attributes) if self._stands_alone() else None
        return body.iter(include_text=True), style, box

    def _skips_landmark(self, node: LexborNode) -> bool:
        """Whether to pass over a menu, header or footer. They are a third of a usual page."""
        self._probes -= 1
        box = self._box
        while self._probes > 0 and box.tag not in ("main", "article") and box.get("role") != "main":
            if not box.index:
                skips = is_only_furniture(node)
                self.skipped |= skips
                return skips
            box = self._layout.boxes[box.parent]
        return False

    def _in_table(self) -> bool:
        return any(box.tag == "td" for box in self._layout.boxes[-4:])

    def _stands_alone(self) -> bool:
        """Whether an element of unknown display is better taken as a box than as a phrase."""
        return not self._pieces and self._box.tag not in _PROSE

    def _inline(
        self, node: LexborNode, tag: str, attributes: Attributes, style: Style
    ) -> _Frame | None:
        if tag == "button":
            if not self._is_text_button(node, attributes):
                return None
            self._hints.append("button")
        if style.marks & VERBATIM:
            return node.iter(include_text=True), style, None
        if self._pieces and self._box.tag not in _PROSE and not style.marks & CODE:
            self._part_from_sibling(node, tag, style)
        if tag == "a":
            if href := attributes.get("href"):
                style = Style(style.marks | LINK, href)
        elif mark := _MARKS.get(tag):
            if tag == "code" and self._stands_alone() and _is_listing(node):
                return self._special(node, "pre", attributes, style)
            style = Style(style.marks | mark, style.href)
        elif tag in ("time", "label"):
            self._hints.append(tag)
        if classes := attributes.get("class"):
            self._hints.append(classes)
        return node.iter(include_text=True), style, None

    def _is_text_button(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether a button is a fold's title or part of a sentence, and not just a control."""
        if self._box.tag in HEADINGS or self._box.tag in ("dt", "th", "summary"):
            return True
        label = first_words(node)
        if label.lower().startswith("copy"):
            return False
        return (
            (self._box.tag == "p" and bool(self._pieces))
            or attributes.get("role") == "tab"
            or len(label) > (10 if "aria-expanded" in attributes else 30)
        )

    def _part_from_sibling(self, node: LexborNode, tag: str, style: Style) -> None:
        """Put a space between elements that only a style sheet keeps apart."""
        last = self._pieces[-1][0][-1:]
        if last.isspace() or not last.isascii() or tag in ("sup", "sub"):
            return
        before = node.prev
        if before is None or before.is_text_node or before.tag == "-comment":
            return
        first = first_words(node)[:1]
        if (tag == "a" and before.tag == "a") or (
            (last.islower() or last.isdigit() or last in ":%")
            and (first.isupper() or first in "$€£" or (first.isdigit() and not last.isdigit()))
        ):
            self._pieces.append((" ", style))

    def _special(
        self, node: LexborNode, tag: str, attributes: Attributes, style: Style
    ) -> _Frame | None:
        """Take in an element that is neither a plain box nor a plain phrase."""
        if tag == "br":
            if self._pieces:
                self._pieces.append(("\n", Style(BREAK)))
        elif tag == "img":
            self._image(node, attributes, style)
        elif tag == "noscript":
            return self._fallback(node, attributes, style)
        elif tag == "dialog":
            if "open" in attributes:
                return node.iter(include_text=True), style, self._open(tag, attributes)
        elif tag == "template":
            # A declarative shadow root is shown; any other template is not.
            if "shadowrootmode" in attributes and (roots := node.template_fragments()):
                return roots[0].iter(include_text=True), style, None
        elif tag == "hr":
            self._flush()
            self._add("rule", "", [])
        elif tag == "input":
            self._layout.asks_password |= (attributes.get("type") or "").lower() == "password"
            if attributes.get("type") == "checkbox" and "disabled" in attributes:
                mark = "[x] " if "checked" in attributes else "[ ] "
                self._pieces.append((mark, _PLAIN))
        elif tag in ("q", "rt"):
            return self._enclosed(node, "“”" if tag == "q" else "()", style), style, None
        elif tag in ("math", "mjx-container", "script"):
            if tag != "script" or (attributes.get("type") or "").startswith("math/tex"):
                self._formula(node, style)
        else:
            box = self._open("pre", attributes)
            text = code.listing(node, self._visibility)
            if text and not (self._in_table() and code.is_numbering(text)):
                self._add("code", text, [], code.language(node))
            self._close(box)
        return None

    def _enclosed(self, node: LexborNode, signs: str, style: Style) -> Iterator[LexborNode]:
        self._pieces.append((signs[0], style))
        yield from node.iter(include_text=True)
        self._pieces.append((signs[1], style))

    def _image(self, node: LexborNode, attributes: Attributes, style: Style) -> None:
        alt = attributes.get("alt") or ""
        names = (attributes.get("class") or "").split()
        if alt and ("latex" in names or "math" in names or "tex" in names):
            self._pieces.append((alt.strip("$ "), Style(MATH)))
        elif alt and ("emoji" in names or "wp-smiley" in names):
            self._pieces.append((alt, style))
        elif _is_icon(attributes, names):
            # In a sentence or a cell, a tick or an arrow says something.
            if self._box.tag in ("td", "th", "p") and len(alt) < 30:
                self._pieces.append((alt, style))
        elif source := image_source(attributes) or _picture_source(node):
            self._pieces.append((alt, Style(IMAGE | style.marks & LINK, style.href, source)))

    def _formula(self, node: LexborNode, style: Style) -> bool:
        found = formulas.formula(node)
        if found is None:
            return False
        tex, displayed = found
        if tex and displayed:
            self._flush()
            self._add("math", tex, [])
        elif tex:
            self._pieces.append((tex, Style(MATH | style.marks & LINK, style.href)))
        return True

    def _open(self, tag: str, attributes: Attributes) -> Box:
        if self._pieces:
            self._flush()
        boxes = self._layout.boxes
        start = len(self._layout.blocks)
        box = Box(tag, attributes, len(boxes), self._box.index, start, start, [])
        boxes.append(box)
        self._box.children.append(box)
        self._box = box
        return box

    def _close(self, box: Box) -> None:
        if self._pieces:
            self._flush()
        self._hints.clear()
        boxes = self._layout.boxes
        box.end = len(self._layout.blocks)
        self._box = boxes[box.parent]
        # An empty cell still holds a place in its row.
        if box.start == box.end and box.index and box.tag not in ("td", "th", "tr"):
            del boxes[box.index :]
            self._box.children.pop()

    def _flush(self) -> None:
        """End the block that the pending pieces make."""
        pieces = self._pieces[:]
        self._pieces.clear()
        if len(pieces) == 1 and not pieces[0][1].src:
            text = " ".join(pieces[0][0].split())
        else:
            text = " ".join("".join([t for t, style in pieces if not style.src]).split())
        if not text.isprintable():
            pieces = [(_UNPRINTED.sub("", t), style) for t, style in pieces]
            text = _UNPRINTED.sub("", text).strip()
        if self._typeset and ("\\" in text or "$" in text):
            pieces = list(formulas.split_delimited(pieces))
        if text or any(style.src for _, style in pieces):
            self._add("text" if text else "image", text, pieces, " ".join(self._hints))
        self._hints.clear()

    def _add(
        self,
        kind: Literal["text", "code", "math", "image", "rule"],
        text: str,
        pieces: list[Piece],
        hints: str = "",
    ) -> None:
        blocks = self._layout.blocks
        block = Block(kind, self._box.index, len(blocks), text, pieces, hints)
        blocks.append(block)
        self._box.children.append(block)


def _restyled(style: Style, css: str) -> Style:
    """Apply the few CSS properties that change what text says."""
    marks = style.marks
    if "line-through" in css:
        marks |= STRUCK
    if "vertical-align" in css and (shift := re.search(r"vertical-align\s*:\s*su(per|b)", css)):
        marks |= SUP if shift[1] == "per" else SUB
    if "space" in css and _KEEPS_LINES.search(css):
        marks |= KEEP_LINES
    return style if marks == style.marks else Style(marks, style.href)


def _is_listing(node: LexborNode) -> bool:
    """Whether a bare `code` element is a block of several lines."""
    after = node.next
    if after is not None and (after.text_content or "").strip():
        return False
    return "\n" in node.text(deep=False).strip() or any(c.tag == "br" for c in node.iter())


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
