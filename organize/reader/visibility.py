"""Tell text that nobody sees from text that a page folds away until it is asked for."""

import re
from enum import Enum
from itertools import islice
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plait.organize.reader.layout import Attributes

_NOT_SHOWN: Final = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I
)
_OUT_OF_SIGHT: Final = re.compile(
    r"""(?<![\w-])(?:
        (?:left|top|right|text-indent|margin-left)\s*:\s*-(?:\d{4}|999)
      | clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]+[01]
      | clip-path\s*:\s*inset\(\s*(?:50|100)%
      | transform\s*:\s*scale\(0\)
    )""",
    re.I | re.X,
)
_FAINT: Final = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*(?:0|0?\.0+)(?:px|pt|r?em|%)?"
    r"|color\s*:\s*transparent)\s*(?:[;!]|$)",
    re.I,
)
_FLAT: Final = re.compile(r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*0(?:px)?\s*(?:[;!]|$)", re.I)
# Every declaration above has one of these; most styles have none, and need no closer look.
_MAY_HIDE: Final = re.compile(
    r"none|hidden|collapse|-\d\d\d|clip|scale|opacity|transparent|size\s*:\s*0"
)
_ANIMATED: Final = re.compile(
    r"transform|transition|animation|will-change|filter|background|fade", re.I
)
_FOLDING: Final = re.compile(
    r"accordi|collaps|expand|spoiler|faq|answer|toggle|disclos|fold|(?:read|show|see)[-_]?more"
    r"|(?<![a-z])tab(?:s|bed|pane|panel|content|item)?(?![a-z])|full[-_]?(?:text|desc)",
    re.I,
)
_SCREEN_READER_CLASSES: Final = frozenset({
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only",
    "show-for-sr", "offscreen", "element-invisible", "u-visually-hidden", "u-sr-only",
})  # fmt: skip
_HIDING_CLASSES: Final = frozenset({"hidden", "hide", "d-none", "is-hidden", "invisible"})
# Utility classes that show an element again at some width or in some state.
_SHOWN_AGAIN: Final = re.compile(
    r":!?(?:block|flex|grid|inline|table|contents|visible)|\bd-\w\w\w?-(?!none)"
)
_CSS_COMMENT: Final = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_SIMPLE_SELECTOR: Final = re.compile(r"[a-z]*([.#][\w-]+)")
_SELECTOR_NAME: Final = re.compile(r"[.#][\w-]+")
# Larger sheets are frameworks, whose cascade cannot be judged one rule at a time.
_MAX_SHEET: Final = 20_000


class Sight(Enum):
    SHOWN = 0
    FOLDED = 1
    """Hidden for now, behind a tab, an accordion or a script that reveals it."""
    HIDDEN = 2


class Visibility:
    """What one page's markup and style sheets say about its elements."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        selectors = _hiding_selectors(tree)
        # An element with none of these classes or ids, no style and no `hidden` is shown.
        self.classes = _HIDING_CLASSES.union(
            _SCREEN_READER_CLASSES, (s[1:] for s in selectors if s[0] == ".")
        )
        self.ids = frozenset(s[1:] for s in selectors if s[0] == "#")
        self._styles: dict[str, bool] = {}
        self._controlled: set[str] | None = None

    def of(self, node: LexborNode, attributes: Attributes) -> Sight:
        classes = attributes.get("class") or ""
        names = classes.split()
        style = attributes.get("style") or ""
        may_hide = self._styles.get(style)
        if may_hide is None:
            may_hide = self._styles[style] = _MAY_HIDE.search(style.lower()) is not None
        named = attributes.get("id") in self.ids or not self.classes.isdisjoint(names)
        if not may_hide:
            if not named and "hidden" not in attributes:
                return Sight.SHOWN
            style = "display" if "display" in style else ""
        if not _SCREEN_READER_CLASSES.isdisjoint(names) or _OUT_OF_SIGHT.search(style):
            return Sight.HIDDEN
        if (
            "hidden" in attributes
            or _NOT_SHOWN.search(style)
            or (_FLAT.search(style) and "hidden" in style and "padding" not in style)
            or (_FAINT.search(style) and _stays_faint(node, attributes, style))
            or (named and "display" not in style and not _SHOWN_AGAIN.search(classes))
        ):
            return Sight.FOLDED if self._unfolds(node, attributes) else Sight.HIDDEN
        return Sight.SHOWN

    def _unfolds(self, node: LexborNode, attributes: Attributes) -> bool:
        identifier = attributes.get("id") or ""
        if (
            attributes.get("hidden") == "until-found"
            or attributes.get("role") in ("tabpanel", "region")
            or "x-show" in attributes
            # React streams late content into hidden holders, then moves it into place.
            or identifier.startswith("S:")
            or _FOLDING.search(f"{attributes.get('class')} {identifier}")
            or (identifier and identifier in self._controlled_ids())
        ):
            return True
        parent = node.parent
        if parent and parent.tag != "body" and _FOLDING.search(parent.attrs.sget("class")[:200]):
            return True
        before = node.prev
        if before and before.is_text_node:
            before = before.prev
        if before is None or not before.is_element_node:
            return False
        # An answer waits under the control or the question that reveals it.
        return "aria-expanded" in before.attrs or (
            before.tag not in ("p", "h1") and first_words(before).endswith(("?", "？"))
        )

    def _controlled_ids(self) -> set[str]:
        if self._controlled is None:
            names = ("aria-controls", "data-target", "data-bs-target")
            self._controlled = {
                target.lstrip("#")
                for control in self._tree.css(",".join(f"[{name}]" for name in names))
                for name in names
                for target in (control.attributes.get(name) or "").split()
            }
        return self._controlled


def first_words(node: LexborNode) -> str:
    """The first text inside an element, from a search of bounded length."""
    for descendant in islice(node.traverse(include_text=True), 20):
        if text := (descendant.text_content or "").strip():
            return text
    return ""


def _stays_faint(node: LexborNode, attributes: Attributes, style: str) -> bool:
    if "opacity" in style or "transparent" in style:
        # Entrance animations start from nothing, and gradient text has no colour of its own.
        return not (
            any(name.startswith("data-") for name in attributes)
            or _ANIMATED.search(f"{style} {attributes.get('class')}")
            or any(child.tag in ("div", "section") for child in node.iter())
        )
    # A zero font size on a wrapper closes the gaps between children that set their own.
    return not any("class" in child.attrs or "style" in child.attrs for child in node.iter())


def _hiding_selectors(tree: LexborHTMLParser) -> set[str]:
    """The `.class` and `#id` selectors that the page's own sheets hide and never show."""
    hiding: set[str] = set()
    showing: set[str] = set()
    for sheet in tree.tags("style"):
        css = sheet.text()
        if len(css) > _MAX_SHEET or not ("display" in css or "visib" in css or "-99" in css):
            continue
        conditional = sheet.attrs.sget("media", "all") not in ("all", "screen")
        depth = 0
        for rule in _CSS_COMMENT.sub("", css).split("}"):
            depth = max(depth + rule.count("{") - 1, 0)
            if "display" not in rule and "visib" not in rule and "-99" not in rule:
                continue
            selectors, _, declarations = rule.rpartition("{")
            if not (_NOT_SHOWN.search(declarations) or _OUT_OF_SIGHT.search(declarations)):
                showing.update(_SELECTOR_NAME.findall(selectors))
            elif not depth and not conditional:
                matches = (_SIMPLE_SELECTOR.fullmatch(s.strip()) for s in selectors.split(","))
                hiding.update(match[1] for match in matches if match)
    return hiding - showing
