"""A page as the reader sees it: nested boxes whose leaves are blocks of styled text."""

from collections.abc import Iterator
from typing import Final, Literal

from msgspec import Struct

Attributes = dict[str, str | None]

HEADINGS: Final = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PROSE: Final = HEADINGS | {"p", "dt"}
LISTS: Final = frozenset({"ul", "ol", "menu", "dir"})
CELLS: Final = frozenset({"td", "th"})

# Marks that a stretch of text can carry, as bits.
BOLD: Final = 1
ITALIC: Final = 2
STRUCK: Final = 4
SUP: Final = 8
SUB: Final = 16
CODE: Final = 32
LINK: Final = 64
# Pieces that are not running text.
IMAGE: Final = 128
MATH: Final = 256
BREAK: Final = 512
VERBATIM: Final = 1024
# Line feeds in the source are shown as such.
KEEP_LINES: Final = 2048


class Style(Struct, frozen=True, gc=False):
    marks: int = 0
    href: str = ""
    src: str = ""


Piece = tuple[str, Style]


class Block(Struct, eq=False, gc=False):
    """A paragraph's worth of content: the unit that is kept or dropped."""

    kind: Literal["text", "code", "math", "image", "rule"]
    box: int
    index: int
    text: str
    pieces: list[Piece]
    hints: str = ""
    """The class names of its inline elements, or the language of code."""


class Box(Struct, eq=False, gc=False):
    """A block-level element. It holds `Layout.blocks[start:end]`."""

    tag: str
    attributes: Attributes
    index: int
    parent: int
    start: int
    end: int
    children: "list[Box | Block]"

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def boxes(self, tags: frozenset[str]) -> "Iterator[Box]":
        """The children that have one of these tags."""
        return (child for child in self.children if isinstance(child, Box) and child.tag in tags)


class Layout(Struct):
    """Boxes and blocks, both in document order. The first box is the body."""

    boxes: list[Box]
    blocks: list[Block]
    asks_password: bool = False
    has_permalinks: bool = False
    """Its headings carry the anchor links that documentation generators add."""
