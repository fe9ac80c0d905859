"""Choose the main content: the network's chances, made to respect the page's structure.

The network judges blocks one by one. A reader needs whole tables, whole lists, every heading over
its section and every listing in its place, so those are settled here.
"""

import re
from itertools import accumulate, compress
from operator import mul
from typing import Final

from msgspec import Struct

from plait.organize.cutoff import best_cutoff
from plait.organize.reader.footnotes import find_notes
from plait.organize.reader.layout import HEADINGS, LISTS, Block, Box, Layout

_UNLIKELY: Final = 0.01
# Text this short, landmarks aside, is a note or a stub: it is all worth its few tokens.
_SMALL_PAGE: Final = 1500
_FEW_BLOCKS: Final = 20
_FURNITURE: Final = frozenset({
    "nav", "navigation", "footer", "contentinfo", "banner", "complementary", "dialog",
    "alertdialog", "search",
})  # fmt: skip
# What an author writes, as against what a template wraps around it.
_FLOW: Final = HEADINGS | LISTS | {
    "p", "li", "dl", "dt", "dd", "pre", "blockquote", "details", "summary", "table", "thead",
    "tbody", "tr", "th", "td",
}  # fmt: skip
_FRAMES: Final = frozenset({"figure", "article", "main", "td"})
_CARD: Final = 1000
_IMAGE_FILE: Final = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|avif)\b", re.I)
_MIN_REPEAT: Final = 20
_SURE: Final = 0.8
_MAX_CLIMB: Final = 8
_OPENING: Final = 50
_LEAD_BLOCKS: Final = 20


class Measures(Struct, frozen=True):
    chances: list[float]
    """For each block: how likely it is to be main content."""
    lengths: list[float]
    """For each block: its length in Latin letters."""
    linked: list[float]
    """For each block: its share of link text."""
    furniture: list[bool]
    """For each box: whether it lies in a landmark that the page marks as not its content."""


def select(layout: Layout, measures: Measures, tables: set[int], description: str) -> list[bool]:
    """Whether to keep each block. `tables` are the boxes that are tables of data."""
    return _Selection(layout, measures, tables).run(description)


def find_furniture(layout: Layout) -> list[bool]:
    marked = [False] * len(layout.boxes)
    in_main = [False] * len(layout.boxes)
    for box in layout.boxes[1:]:
        name = box.attributes.get("role") or box.tag
        in_main[box.index] = name == "main" or in_main[box.parent]
        # Within the main content, an aside is as often a note or an example.
        marked[box.index] = name != "main" and (
            marked[box.parent] or name in _FURNITURE or (name == "aside" and not in_main[box.index])
        )
    return marked


class _Selection:
    def __init__(self, layout: Layout, measures: Measures, tables: set[int]) -> None:
        self._layout = layout
        self._chances = measures.chances
        self._lengths = measures.lengths
        self._linked = measures.linked
        self._furniture = measures.furniture
        self._tables = tables
        threshold = max(best_cutoff(measures.chances, measures.lengths), _UNLIKELY)
        self._keep = [
            chance >= (0.5 if measures.furniture[block.box] else threshold) and bool(block.text)
            for chance, block in zip(measures.chances, layout.blocks, strict=True)
        ]
        self._length_before = [0.0, *accumulate(measures.lengths)]
        self._kept_before: list[float] = []

    def run(self, description: str) -> list[bool]:
        self._standfirst(description)
        steps = (self._repeats, self._small_page, self._manual, self._fill_gaps, self._whole_units)
        for step in (*steps, self._headings, self._pictures):
            self._kept_before = [0.0, *accumulate(map(mul, self._lengths, self._keep))]
            step()
        for box in find_notes(self._layout, compress(self._layout.blocks, self._keep)).values():
            self._set(box, True)
        return self._keep

    def _set(self, box: Box, keep: bool) -> None:
        self._keep[box.start : box.end] = [keep] * (box.end - box.start)

    def _kept(self, start: int, end: int) -> float:
        return self._kept_before[end] - self._kept_before[start]

    def _length(self, box: Box) -> float:
        return self._length_before[box.end] - self._length_before[box.start]

    def _share(self, box: Box) -> float:
        return self._kept(box.start, box.end) / (self._length(box) or 1)

    def _surroundings(self, index: int) -> Box | None:
        """The nearest box around a block that holds any kept text."""
        boxes = self._layout.boxes
        box = boxes[self._layout.blocks[index].box]
        for _ in range(_MAX_CLIMB):
            if self._kept(box.start, box.end):
                return box
            box = boxes[box.parent]
        return None

    def _standfirst(self, description: str) -> None:
        """Keep the summary under a headline, which the page also gives as its description."""
        opening = description[:_OPENING]
        if len(opening) < _OPENING:
            return
        copies = [block for block in self._layout.blocks if opening in block.text]
        if any(self._keep[block.index] for block in copies):
            return
        for block in copies:
            leads = any(self._keep[block.index : block.index + _LEAD_BLOCKS])
            if leads and not self._furniture[block.box] and self._linked[block.index] < 0.5:
                self._keep[block.index] = True
                return

    def _small_page(self) -> None:
        """Keep all of a page, or of its `main`, that is too small to be worth thinning out."""
        boxes = self._layout.boxes
        mains = (box for box in boxes if box.tag == "main" or box.get("role") == "main")
        main = next(mains, boxes[0])
        body = [b for b in self._layout.blocks[main.start : main.end] if not self._furniture[b.box]]
        small = len(body) <= _FEW_BLOCKS and sum(self._lengths[b.index] for b in body) < _SMALL_PAGE
        if small or not any(self._keep):
            for block in body:
                if block.text and (self._linked[block.index] < 0.9 or boxes[block.box].tag == "p"):
                    self._keep[block.index] = True

    def _manual(self) -> None:
        """Keep all of a page of documentation, where any line may be the one looked for."""
        layout = self._layout
        if not layout.has_permalinks:
            return
        total = self._kept(0, len(layout.blocks))
        # The innermost of `main` and `article` that holds the content.
        for box in reversed(layout.boxes):
            if (box.tag in ("main", "article") or box.get("role") == "main") and (
                self._kept(box.start, box.end) >= 0.8 * total
            ):
                for block in layout.blocks[box.start : box.end]:
                    if (
                        block.text
                        and not self._furniture[block.box]
                        and (block.kind != "text" or layout.boxes[block.box].tag in _FLOW)
                    ):
                        self._keep[block.index] = True
                return

    def _fill_gaps(self) -> None:
        """Keep what an author wrote between kept text, and every listing near kept text."""
        boxes = self._layout.boxes
        # For each box, the nearest one at or above it that is not part of a flow of text.
        holder = [0] * len(boxes)
        for box in boxes[1:]:
            only = box.children[0] if len(box.children) == 1 else None
            wraps = isinstance(only, Box) and only.tag in ("blockquote", "table", "figure")
            holder[box.index] = holder[box.parent] if box.tag in _FLOW or wraps else box.index
        for block in self._layout.blocks:
            index = block.index
            if self._keep[index] or not block.text or self._furniture[block.box]:
                continue
            if block.kind != "text":
                self._keep[index] = self._surroundings(index) is not None
            elif boxes[block.box].tag in _FLOW:
                around = boxes[holder[block.box]]
                self._keep[index] = bool(
                    self._share(around) > 0.7
                    and self._kept(around.start, index)
                    and self._kept(index, around.end)
                )

    def _whole_units(self) -> None:
        """Keep all or none of a table, and all of a plain list or quote that is mostly kept."""
        done = 0
        for box in self._layout.boxes:
            if box.start < done:
                continue
            if box.index in self._tables:
                self._set(box, self._share(box) > 0.25 or self._is_announced(box))
                done = box.end
            elif (
                (box.tag in LISTS or box.tag in HEADINGS or box.tag in ("blockquote", "dl"))
                and box.end - box.start <= 3 * len(box.children)
                and (self._share(box) > 0.5 or self._is_announced(box))
            ):
                self._set(box, True)
                done = box.end

    def _is_announced(self, box: Box) -> bool:
        """Whether a box follows a kept sentence that ends in a colon."""
        before = self._layout.blocks[box.start - 1]
        return (
            box.start > 0
            and box.tag not in HEADINGS
            and self._keep[before.index]
            and self._lengths[before.index] > 30
            and before.text.endswith((":", "："))
            and not self._furniture[box.index]
        )

    def _repeats(self) -> None:
        """Drop the further copies that carousels and responsive layouts make of a text."""
        seen: set[str] = set()
        boxes = self._layout.boxes
        for block in compress(self._layout.blocks, self._keep[:]):
            # Reference pages say the same of one entry after another, and mean it.
            box = boxes[block.box]
            entry = box.tag in ("dt", "dd") or boxes[box.parent].tag == "dd"
            if block.kind == "text" and len(block.text) > _MIN_REPEAT and not entry:
                if block.text in seen and self._chances[block.index] < _SURE:
                    self._keep[block.index] = False
                seen.add(block.text)

    def _headings(self) -> None:
        """Keep a heading whose section opens with kept text, and drop one over nothing."""
        blocks = self._layout.blocks
        # By level: where the next heading of that rank or higher starts.
        section_end = [len(blocks)] * 7
        for box in reversed([box for box in self._layout.boxes if box.tag in HEADINGS]):
            level = int(box.tag[1])
            end = max(section_end[level], box.end)
            section_end[level:] = [box.start] * (7 - level)
            if self._furniture[box.index] or self._length(box) > 300:
                continue
            opening = [b.index for b in blocks[box.end : min(end, box.end + 6)] if b.text]
            leads = bool(opening) and self._keep[opening[0]]
            if leads and (
                level == 1
                or self._chances[box.start] > 0.1
                or self._share(self._layout.boxes[box.parent]) > 0.8
            ):
                self._set(box, True)
            elif (
                level > 1
                and end > box.end
                and not self._kept(box.end, len(blocks))
                and self._kept(0, box.start)
            ):
                self._set(box, False)

    def _pictures(self) -> None:
        """Keep the images and rules that stand in the flow of the main content."""
        blocks = self._layout.blocks
        for block in blocks:
            if block.text or self._furniture[block.box] or _is_thumbnail(block):
                continue
            around = self._surroundings(block.index)
            if around is None or self._share(around) < 0.7:
                continue
            near = blocks[max(block.index - 4, around.start) : min(block.index + 5, around.end)]
            before = [self._keep[b.index] for b in near if b.index < block.index and b.text][-1:]
            after = [self._keep[b.index] for b in near if b.index > block.index and b.text][:1]
            # A picture on a card, beside a name and a line or two, only decorates it.
            illustrates = around.tag in _FRAMES or not around.index or self._length(around) > _CARD
            if illustrates and any(before + after):
                self._keep[block.index] = True


def _is_thumbnail(block: Block) -> bool:
    """Whether a block only holds pictures that lead to other pages."""
    return block.kind == "image" and all(
        style.href and not _IMAGE_FILE.search(style.href) for _, style in block.pieces if style.src
    )
