"""Choose the main content: the network's chances, made to respect the page's structure.

The network judges blocks one by one. A reader needs whole tables, whole lists, every heading over
its section and every listing in its place, so those are settled here.
"""

from itertools import accumulate, compress
from operator import mul
from typing import Final

from msgspec import Struct

from plait.organize.reader.footnotes import find_notes
from plait.organize.reader.layout import HEADINGS, LISTS, Box, Layout

_UNLIKELY: Final = 0.01
# Enough for a block that lies among main content.
_POSSIBLE: Final = 0.2
# Text this short, landmarks aside, is a note or a stub: it is all worth its few tokens.
_SMALL_PAGE: Final = 1200
_FURNITURE_TAGS: Final = frozenset({"nav", "footer", "aside", "dialog", "search"})
_FURNITURE_ROLES: Final = frozenset({
    "navigation", "contentinfo", "banner", "complementary", "dialog", "alertdialog", "search",
})  # fmt: skip
_BODY_TEXT: Final = HEADINGS | {"p", "li", "dt", "dd", "pre", "blockquote", "summary"}
_MAX_CLIMB: Final = 8


class Measures(Struct, frozen=True):
    chances: list[float]
    """For each block: how likely it is to be main content."""
    lengths: list[float]
    """For each block: its length in Latin letters."""
    linked: list[float]
    """For each block: its share of link text."""
    furniture: list[bool]
    """For each box: whether it lies in a landmark that the page marks as not its content."""


def select(layout: Layout, measures: Measures, tables: set[int]) -> list[bool]:
    """Whether to keep each block. `tables` are the boxes that are tables of data."""
    return _Selection(layout, measures, tables).run()


def _threshold(measures: Measures) -> float:
    """The least chance worth keeping: the cut with the best expected F1.

    It is near one half where the network is sure, and lower where no part of a page stands out.
    """
    ranked = sorted(zip(measures.chances, measures.lengths, strict=True), reverse=True)
    expected = sum(chance * length for chance, length in ranked)
    best = found = kept = 0.0
    for chance, length in ranked:
        found += chance * length
        kept += length
        best = max(best, found / (kept + expected))
    return max(best, _UNLIKELY)


def find_furniture(layout: Layout) -> list[bool]:
    marked = [False] * len(layout.boxes)
    for box in layout.boxes[1:]:
        role = box.attributes.get("role")
        marked[box.index] = box.tag != "main" and (
            marked[box.parent] or (role in _FURNITURE_ROLES if role else box.tag in _FURNITURE_TAGS)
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
        threshold = _threshold(measures)
        self._keep = [
            chance >= threshold and bool(block.text)
            for chance, block in zip(measures.chances, layout.blocks, strict=True)
        ]
        self._length_before = [0.0, *accumulate(measures.lengths)]
        self._kept_before: list[float] = []

    def run(self) -> list[bool]:
        for step in (
            self._small_page, self._fill_gaps, self._whole_units, self._headings, self._pictures,
        ):  # fmt: skip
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

    def _small_page(self) -> None:
        """Keep all of a page that is too small for the network to weigh its parts."""
        blocks, boxes = self._layout.blocks, self._layout.boxes
        body = [block for block in blocks if not self._furniture[block.box]]
        if sum(self._lengths[block.index] for block in body) > _SMALL_PAGE and any(self._keep):
            return
        main = next(
            (box for box in boxes if box.tag == "main" or box.get("role") == "main"), boxes[0]
        )
        for block in body:
            if main.start <= block.index < main.end and self._linked[block.index] < 0.9:
                self._keep[block.index] = self._keep[block.index] or bool(block.text)

    def _fill_gaps(self) -> None:
        """Keep what stands within a stretch of main content, unless it is clearly foreign."""
        boxes = self._layout.boxes
        for block in self._layout.blocks:
            index = block.index
            if self._keep[index] or not block.text or self._furniture[block.box]:
                continue
            box = boxes[block.box]
            if block.kind == "text" and box.tag != "dt" and self._chances[index] <= _POSSIBLE:
                continue
            around = self._surroundings(index)
            if around is None:
                continue
            if block.kind != "text" or box.tag == "dt":
                self._keep[index] = block.kind != "text" or self._share(around) > 0.5
            elif self._share(around) > 0.7:
                self._keep[index] = bool(
                    box.tag in _BODY_TEXT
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
                self._set(box, self._share(box) > 0.25)
                done = box.end
            elif (
                (box.tag in LISTS or box.tag in HEADINGS or box.tag in ("blockquote", "dl"))
                and box.end - box.start <= 3 * len(box.children)
                and self._share(box) > 0.5
            ):
                self._set(box, True)
                done = box.end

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
            opening = [b.index for b in blocks[box.end : min(end, box.end + 6)] if b.text][:2]
            leads = self._kept(box.end, end) > 0 and any(self._keep[i] for i in opening[:1])
            if leads and (
                self._chances[box.start] > 0.03 or self._share(self._layout.boxes[box.parent]) > 0.8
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
        """Keep images and rules that stand in the main content."""
        blocks = self._layout.blocks
        for block in blocks:
            if block.text or self._furniture[block.box]:
                continue
            around = self._surroundings(block.index)
            if around is None or self._share(around) < 0.6:
                continue
            near = blocks[max(block.index - 3, around.start) : min(block.index + 4, around.end)]
            before = next((b for b in reversed(near) if b.index < block.index and b.text), None)
            after = next((b for b in near if b.index > block.index and b.text), None)
            beside = [self._keep[b.index] for b in (before, after) if b]
            self._keep[block.index] = self._keep[block.index] or any(beside) or not beside
