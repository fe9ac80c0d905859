"""One pass over the DOM that lays the visible page out as boxes and blocks."""

from collections.abc import Iterator
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plait.organize.reader import code, formulas, phrases
from plait.organize.reader.builder import Builder
from plait.organize.reader.layout import (
    BOLD,
    BREAK,
    CODE,
    HEADINGS,
    ITALIC,
    LINK,
    MATH,
    PROSE,
    STRUCK,
    SUB,
    SUP,
    VERBATIM,
    Attributes,
    Box,
    Layout,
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
    "-comment", "-text", "audio", "canvas", "datalist", "embed", "iframe", "link", "map", "meta",
    "noembed", "noframes", "object", "rp", "select", "source", "style", "svg", "textarea", "title",
    "video",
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

# A shorter fallback is a notice about scripts, not the page in another form.
_NOTICE: Final = 400
# How many landmarks a page may have searched, each at the cost of its size.
_MAX_PROBES: Final = 60
_LITTLE_PROSE: Final = 1500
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
    if veiled:
        visibility.classes -= set(veiled.attrs.sget("class").split())
        return _Walk(tree, visibility, typeset, _MAX_PROBES, veiled.mem_id).run()
    if walk.skipped and shown < _LITTLE_PROSE // 3:
        return _Walk(tree, visibility, typeset, 0).run()
    return layout


def _veiled_content(hidden: list[LexborNode], shown: int) -> LexborNode | None:
    """The hidden element that is the page itself, which a script shows once it has loaded."""
    for node in hidden[:200]:
        paragraphs = [len(p.text()) for p in node.css("p, h1, h2, h3")[:100]]
        if len(paragraphs) >= 3 and sum(paragraphs) > 300 + 3 * shown:
            return node
    return None


class _Walk(Builder):
    def __init__(
        self,
        tree: LexborHTMLParser,
        visibility: Visibility,
        typeset: bool,
        probes: int,
        veiled: int = 0,
    ) -> None:
        super().__init__(typeset=typeset)
        self._tree = tree
        self._visibility = visibility
        self._veiled = veiled
        self._roles: dict[str, Role] = {}
        self._probes = probes
        self._telling = {"style", "hidden", "role", *(["id"] if visibility.ids else [])}
        self.skipped = False
        self.hidden: list[LexborNode] = []

    def run(self) -> Layout:
        body = self._tree.body
        if body is None:
            return self.layout
        self.box.attributes = body.attributes
        pieces = self.pieces
        elements = 0
        stack: list[_Frame] = [(body.iter(include_text=True), _PLAIN, self.box)]
        while stack:
            children, style, box = stack[-1]
            for node in children:
                if text := node.text_content:
                    if pieces or not text.isspace():
                        pieces.append((text, style))
                elif (tag := node.tag) and tag not in _SKIPPED:
                    elements += 1
                    if not elements & 0xFFF:
                        check_elements(elements)
                    if frame := self._enter(node, tag, style):
                        stack.append(frame)
                        break
            else:
                stack.pop()
                if box is not None:
                    self.close(box)
        return self.layout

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
                    style = phrases.restyled(style, f"{attributes.get('style')} {classes}")
        if tag in _BOXES:
            if tag in LANDMARK_TAGS and self._skips_landmark(node):
                return None
        elif tag in _SPECIAL:
            return self._special(node, tag, attributes, style)
        elif "-" not in tag or not self._stands_alone():
            return self._inline(node, tag, attributes, style)
        return node.iter(include_text=True), style, self.open(tag, attributes)

    def _passes_over(
        self, node: LexborNode, role: Role, attributes: Attributes, style: Style
    ) -> bool:
        """Whether an element's children are not to be read: unseen, furniture, or a formula's."""
        if role == "ornament":
            return True
        if role == "permalink":
            self.layout.has_permalinks |= self.box.tag in HEADINGS or self.box.tag == "dt"
            # Some generators put the heading's own words inside its permalink.
            return not any(map(str.isalnum, first_words(node)))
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
        if markup.startswith("<img") and self.pieces and self.pieces[-1][1].src:
            return None
        if node.parser is not self._tree or markup.startswith(("<iframe", "<style", "<link")):
            return None
        body = LexborHTMLParser(markup).body
        if body is None or 0 < len(body.text(strip=True)) < _NOTICE:
            return None
        box = self.open("noscript", attributes) if self._stands_alone() else None
        return body.iter(include_text=True), style, box

    def _skips_landmark(self, node: LexborNode) -> bool:
        """Whether to pass over a menu, header or footer. They are a third of a usual page."""
        self._probes -= 1
        box = self.box
        while self._probes > 0 and box.tag not in ("main", "article") and box.get("role") != "main":
            if not box.index:
                skips = is_only_furniture(node)
                self.skipped |= skips
                return skips
            box = self.layout.boxes[box.parent]
        return False

    def _in_table(self) -> bool:
        return any(box.tag == "td" for box in self.layout.boxes[-4:])

    def _stands_alone(self) -> bool:
        """Whether an element of unknown display is better taken as a box than as a phrase."""
        return not self.pieces and self.box.tag not in PROSE

    def _inline(
        self, node: LexborNode, tag: str, attributes: Attributes, style: Style
    ) -> _Frame | None:
        if tag == "button":
            if not phrases.is_text_button(node, attributes, self.box, self.pieces):
                return None
            self.hints.append("button")
        if style.marks & VERBATIM:
            return node.iter(include_text=True), style, None
        if (
            self.pieces
            and self.box.tag not in PROSE
            and not style.marks & CODE
            and phrases.needs_space(node, tag, self.pieces[-1][0])
        ):
            self.pieces.append((" ", style))
        if tag == "a":
            if href := attributes.get("href"):
                style = Style(style.marks | LINK, href)
        elif mark := _MARKS.get(tag):
            if tag == "code" and self._stands_alone() and code.is_listing(node):
                return self._special(node, "pre", attributes, style)
            if tag == "kbd" and (before := node.prev) and before.tag == "kbd":
                self.pieces.append((" ", style))
            style = Style(style.marks | mark, style.href)
        elif tag in ("time", "label"):
            self.hints.append(tag)
        if classes := attributes.get("class"):
            self.hints.append(classes)
        return node.iter(include_text=True), style, None

    def _special(
        self, node: LexborNode, tag: str, attributes: Attributes, style: Style
    ) -> _Frame | None:
        """Take in an element that is neither a plain box nor a plain phrase."""
        if tag == "br":
            if self.pieces:
                self.pieces.append(("\n", Style(BREAK)))
        elif tag == "img":
            if piece := phrases.image(node, attributes, style, self.box):
                self.pieces.append(piece)
        elif tag == "noscript":
            return self._fallback(node, attributes, style)
        elif tag == "dialog":
            if "open" in attributes:
                return node.iter(include_text=True), style, self.open(tag, attributes)
        elif tag == "template":
            # A declarative shadow root is shown; any other template is not.
            if "shadowrootmode" in attributes and (roots := node.template_fragments()):
                return roots[0].iter(include_text=True), style, None
        elif tag == "hr":
            self.flush()
            self.add("rule", "", [])
        elif tag == "input":
            self.layout.asks_password |= (attributes.get("type") or "").lower() == "password"
            if attributes.get("type") == "checkbox" and "disabled" in attributes:
                mark = "[x] " if "checked" in attributes else "[ ] "
                self.pieces.append((mark, _PLAIN))
        elif tag in ("q", "rt"):
            return self._enclosed(node, "“”" if tag == "q" else "()", style), style, None
        elif tag in ("math", "mjx-container", "script"):
            if tag != "script" or (attributes.get("type") or "").startswith("math/tex"):
                self._formula(node, style)
        else:
            box = self.open("pre", attributes)
            text = code.listing(node, self._visibility)
            if text and not (self._in_table() and code.is_numbering(text)):
                self.add("code", text, [], code.language(node))
            self.close(box)
        return None

    def _enclosed(self, node: LexborNode, signs: str, style: Style) -> Iterator[LexborNode]:
        self.pieces.append((signs[0], style))
        yield from node.iter(include_text=True)
        self.pieces.append((signs[1], style))

    def _formula(self, node: LexborNode, style: Style) -> bool:
        found = formulas.formula(node)
        if found is None:
            return False
        tex, displayed = found
        if tex and displayed:
            self.flush()
            self.add("math", tex, [])
        elif tex:
            self.pieces.append((tex, Style(MATH | style.marks & LINK, style.href)))
        return True
