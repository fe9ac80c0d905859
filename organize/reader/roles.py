"""What an element's class names say about how to read it."""

from typing import Final, Literal

from selectolax.lexbor import LexborNode

from plait.organize.reader import code, formulas

Role = Literal[
    "", "ornament", "suspect", "formula", "signature", "listing", "lines", "menu", "permalink"
]

_PERMALINKS: Final = ("headerlink", "hash-link", "header-anchor", "anchor-link", "heading-anchor")
# Edit links, links back from notes, and icon fonts whose text is the name of a glyph.
_ORNAMENTS: Final = (
    "mw-editsection", "mw-cite-backlink", "footnote-backref",
    "footnote-back", "viewcode-link", "material-icons", "material-icons-outlined",
    "material-symbols-outlined", "material-symbols-rounded",
)  # fmt: skip
_MENUS: Final = (
    "sub-menu", "submenu", "mega-menu", "megamenu", "dropdown-menu", "mobile-menu", "mobile-nav",
    "navbar", "menu-item", "site-footer",
)  # fmt: skip
_BY_NAME: Final[dict[str, Role]] = {
    **dict.fromkeys(_MENUS, "menu"),
    **dict.fromkeys(_PERMALINKS, "permalink"),
    **dict.fromkeys(("whitespace-pre", "whitespace-pre-wrap", "whitespace-pre-line"), "lines"),
    **dict.fromkeys(("syntaxhighlighter", "cm-content", "js-file-line-container"), "listing"),
    **dict.fromkeys(("sig", "signature"), "signature"),
    **dict.fromkeys(formulas.WRAPPER_CLASSES, "formula"),
    **dict.fromkeys((*_ORNAMENTS, *formulas.DRAWING_CLASSES, *code.CHROME_CLASSES), "ornament"),
}
LANDMARK_TAGS: Final = frozenset({"nav", "header", "footer"})
LANDMARK_ROLES: Final = frozenset({"navigation", "banner", "contentinfo", "dialog", "menu"})


def role_of(classes: str, hiding: frozenset[str]) -> Role:
    """The role of an element. It is "suspect" if it has one of the `hiding` classes."""
    role: Role = ""
    for name in classes.split():
        if name in _BY_NAME:
            if _BY_NAME[name] == "ornament":
                return "ornament"
            role = role or _BY_NAME[name]
        elif name in hiding:
            role = "suspect"
    return role


def is_only_furniture(landmark: LexborNode) -> bool:
    """Whether a landmark is what it claims, and not a wrapper or an unclosed tag around more."""
    return landmark.css_first("main, h1, pre, article p + p, [role=main]") is None
