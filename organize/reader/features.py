"""Describe a layout in numbers and tokens, as the network's input.

Boxes that hold the same blocks are merged into one *group*, so that a page reads the same however
many wrappers its framework adds. Lengths are in Latin letters: a CJK character counts as several.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Final
from urllib.parse import urlsplit

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from plait.organize.reader.layout import BOLD, HEADINGS, ITALIC, LINK, Block, Box, Layout
from plait.organize.reader.metadata import Metadata

Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]

_CJK: Final = "\u3040-\u30ff\u3400-\u9fff"
_WORD: Final = re.compile(rf"[{_CJK}]{{1,2}}|[^\W\d_{_CJK}]+|\d+|[©$€£|»›→@%★…?:]")
_ASCII_WORD: Final = re.compile(r"[a-z]+|[0-9]+|[$|@%?:]")
_NAME_PART: Final = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_PRICE: Final = re.compile(r"[$€£¥￥₹]")
_FOLDER: Final = re.compile(r"(?:(?:https?:)?//[^/]*+)?/?([a-z]{1,12})[/:]")
_NAMING_ATTRIBUTES: Final = ("id", "role", "itemprop", "itemtype", "data-testid", "aria-label")
_NAMED: Final = frozenset({*_NAMING_ATTRIBUTES, "aria-hidden"})

# Classes of character, and how long each makes a text.
_OTHER, _UPPER, _DIGIT, _SPACE, _COMMA, _STOP, _SYMBOL, _WIDE = range(8)
_WIDE_LENGTH: Final = 3


def _character_classes() -> NDArray[np.uint8]:
    table = np.zeros(0x10000, np.uint8)
    table[0x21:0x7F] = table[0x2010:0x2C00] = _SYMBOL
    table[0x61:0x7B] = _OTHER
    table[0x41:0x5B] = table[0x410:0x430] = _UPPER
    table[0x30:0x3A] = _DIGIT
    table[0x3040:0xA000] = table[0xAC00:0xD7B0] = _WIDE
    for kind, characters in ((_SPACE, " \n\t"), (_COMMA, ",;，、；،"), (_STOP, '.!?。！？।؟"”')):
        table[[ord(character) for character in characters]] = kind
    table.flags.writeable = False
    return table


_CHARACTER_CLASSES: Final = _character_classes()


class Bags(Struct):
    """Lists of token numbers, end to end, and the list that each row uses."""

    tokens: Indexes
    sizes: Indexes
    rows: Indexes


class Features(Struct):
    blocks: Floats
    groups: Floats
    words: Bags
    """For each block: its first words."""
    hints: Bags
    """For each block: its tag and the class names inside it."""
    names: Bags
    """For each box: its tag, class names and the like."""
    page: Bags
    box_group: Indexes
    block_group: Indexes
    parent: Indexes
    start: Indexes
    end: Indexes
    path: Indexes
    """Blocks in the same place of a repeated template share a number."""
    length: Floats
    linked: Floats
    """The share of each block that is link text."""


# Turns tokens into their numbers, leaving out those it does not know.
Lookup = Callable[[Iterable[str]], list[int]]


def describe(layout: Layout, metadata: Metadata, url: str, lookup: Lookup) -> Features:
    """The features of a layout that has at least one block."""
    blocks, boxes = layout.blocks, layout.boxes
    box_group, parent, start, end, box_path = _group(boxes)
    block_box = np.array([block.box for block in blocks])
    block_group = box_group[block_box]
    path = np.unique(box_path[block_box], return_inverse=True)[1]

    counts, last = _count_characters(blocks)
    characters = counts.sum(axis=1)
    length = characters + (_WIDE_LENGTH - 1) * counts[:, _WIDE]
    titles = [title.lower() for title in metadata.titles]
    openings = [block.text[:64] for block in blocks]
    words = {opening: _word_tokens(opening) for opening in set(openings)}
    subject = {
        word
        for title in titles
        for word in _word_tokens(title)
        if len(word) > 3 or not word.isascii()
    }
    on_subject = {opening: len(subject.intersection(found)) for opening, found in words.items()}
    topical = np.log1p([on_subject[opening] for opening in openings])
    priced = np.array([_PRICE.search(opening) is not None for opening in openings])
    repeats = Counter(block.text for block in blocks)
    seen: set[str] = set()
    facts = np.fromiter(
        chain.from_iterable(
            _facts(b, boxes[b.box], titles, metadata, repeats, seen) for b in blocks
        ),
        np.float32,
    ).reshape(len(blocks), -1)
    linked, bold, italic = np.minimum(facts[:, :3] / characters[:, None], 1).T
    is_heading, is_title, is_paragraph, is_described = facts[:, 3:7].T
    prose = length * (1 - linked) * np.clip((length - 40) / 80, 0, 1)

    count = len(blocks)
    order = np.arange(count)
    # Prose counts fully for the group around it, and for less further up.
    density = np.bincount(parent[block_group], prose, len(parent)).astype(np.float64)
    density += np.bincount(block_group, prose, len(parent)) * (end - start > 1)
    density += np.bincount(parent[1:], density[1:], len(parent)) / 3
    densest = int(density.argmax())
    title_at = int((is_title * (1 + is_heading + facts[:, 7])).argmax())
    path_count = np.bincount(path)[path]
    block_columns = [
        np.log1p(length) / 3,
        np.minimum(length / 300, 2),
        linked, bold, italic,
        np.log1p(counts[:, _COMMA]),
        np.log1p(counts[:, _STOP]),
        *(counts[:, (_UPPER, _DIGIT, _SYMBOL)] / length[:, None] * 2).T,
        last == _STOP,
        order / count,
        (np.cumsum(length) - length / 2) / length.sum(),
        (np.cumsum(prose) - prose / 2) / (prose.sum() + 1),
        _signed_log(order - title_at) * is_title[title_at],
        _signed_log(np.minimum(order - start[densest], 0)),
        _signed_log(np.maximum(order - end[densest] + 1, 0)),
        np.log(path_count) / 2,
        np.bincount(path, prose)[path] / (prose.sum() + 1),
        np.bincount(path, linked)[path] / path_count,
        np.log1p(np.bincount(path, length)[path] / path_count) / 3,
        np.log1p(np.bincount(path, length)[path] / length.sum() * 20),
        np.bincount(path, topical)[path] / path_count,
        topical,
        priced,
        *facts[:, 3:].T,
    ]  # fmt: skip

    summed = np.stack([
        length, prose, length * linked, is_heading, is_paragraph, facts[:, 8], facts[:, 9],
        is_described, facts[:, 7], priced, topical, length * (facts[:, 10] > 0),
    ], axis=1)  # fmt: skip
    totals = np.vstack([np.zeros(summed.shape[1]), np.cumsum(summed, axis=0, dtype=np.float64)])
    size, worded, links, *tallies, repeated = (totals[end] - totals[start]).T
    size = size + 1
    group_path = np.zeros(len(parent), np.intp)
    group_path[box_group[::-1]] = box_path[::-1]
    group_columns = [
        np.log(size) / 4,
        np.log1p(end - start) / 2,
        np.log(size / np.maximum(end - start, 1)) / 3,
        size / size[0],
        worded / (worded[0] + 1),
        size / size[parent],
        worded / (worded[parent] + 1),
        worded / size,
        links / size,
        repeated / size,
        density / (density[densest] + 1),
        np.log1p(np.bincount(parent, minlength=len(parent))) / 2,
        np.log(np.bincount(group_path)[group_path]) / 2,
        (start <= title_at) & (title_at < end) & (is_title[title_at] > 0),
        (start <= start[densest]) & (end[densest] <= end),
        start == start[parent],
        end == end[parent],
        totals[start, 1] / (worded[0] + 1),
        *(np.log1p(tally) / 2 for tally in tallies),
    ]

    return Features(
        blocks=np.array(block_columns, np.float32).T,
        groups=np.array(group_columns, np.float32).T,
        words=_bags(openings, words.__getitem__, lookup),
        hints=_bags([_hints(block, boxes[block.box]) for block in blocks], _name_tokens, lookup),
        names=_bags([_names(box) for box in boxes], _name_tokens, lookup),
        page=_bags([url], lambda url: _page_tokens(url, metadata, boxes[0]), lookup),
        box_group=box_group,
        block_group=block_group,
        parent=parent,
        start=start,
        end=end,
        path=path,
        length=length.astype(np.float32),
        linked=linked,
    )


def _group(boxes: list[Box]) -> tuple[Indexes, Indexes, Indexes, Indexes, Indexes]:
    """Each box's group; each group's parent, start and end; and each box's path."""
    box_group, box_path = [0], [0]
    groups = [(0, 0, boxes[0].end)]
    paths: dict[tuple[int, str, str], int] = {}
    for box in boxes[1:]:
        outer = boxes[box.parent]
        if box.start == box.end or (box.start == outer.start and box.end == outer.end):
            box_group.append(box_group[box.parent])
        else:
            box_group.append(len(groups))
            groups.append((box_group[box.parent], box.start, box.end))
        key = (box_path[box.parent], box.tag, (box.attributes.get("class") or "")[:4])
        box_path.append(paths.setdefault(key, len(paths) + 1))
    parent, start, end = np.fromiter(chain.from_iterable(groups), np.intp).reshape(-1, 3).T.copy()
    return np.fromiter(box_group, np.intp), parent, start, end, np.fromiter(box_path, np.intp)


def _count_characters(blocks: list[Block]) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """Each block's count of every class of character, and the class of its last one."""
    texts = [block.text or " " for block in blocks]
    sizes = np.array([len(text) for text in texts])
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    classes = _CHARACTER_CLASSES.take(points, mode="clip")
    cells = np.repeat(np.arange(len(texts)) * 8, sizes) + classes
    return np.bincount(cells, minlength=len(texts) * 8).reshape(-1, 8), classes[sizes.cumsum() - 1]


def _facts(
    block: Block,
    box: Box,
    titles: list[str],
    metadata: Metadata,
    repeats: Counter[str],
    seen: set[str],
) -> tuple[float, ...]:
    linked = bold = italic = links = 0
    href = ""
    for piece, style in block.pieces:
        if not style.marks:
            continue
        if not style.src:
            size = len(piece.strip())
            if style.marks & BOLD:
                bold += size
            if style.marks & ITALIC:
                italic += size
            if style.marks & LINK:
                linked += size
        if style.href and style.href != href:
            href = style.href
            links += 1
    text = block.text
    size = len(text)
    is_title = False
    if 3 < size < 200:
        lowered = text.lower()
        for title in titles:
            is_title = is_title or (3 * size > len(title) and lowered in title)
    again = size > 0 and text in seen
    seen.add(text)
    return (
        linked, bold, italic,
        box.tag in HEADINGS,
        is_title,
        box.tag == "p",
        size > 30 and text[:40] in metadata.description,
        box.tag == "h1",
        block.kind == "image",
        block.kind == "code",
        min(repeats[text] - 1, 6) / 3 if size and repeats[text] > 1 else 0.0,
        again,
        links / 4 if links < 8 else 2.0,
        href[:1] == "#",
        href[:4] == "http" and href[:20] != metadata.base[:20],
        text.endswith(("...", "…", "…]")),
    )  # fmt: skip


def _signed_log(values: NDArray[np.intp]) -> NDArray[np.float64]:
    result: NDArray[np.float64] = np.sign(values) * np.log1p(np.abs(values)) / 3
    return result


def _bags(keys: list[str], tokenize: Callable[[str], list[str]], lookup: Lookup) -> Bags:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    rows = np.fromiter(map(numbers.__getitem__, keys), np.intp)
    tokens: list[int] = []
    sizes = []
    for key in numbers:
        found = lookup(tokenize(key)) or [0]
        tokens += found
        sizes.append(len(found))
    return Bags(np.fromiter(tokens, np.intp), np.fromiter(sizes, np.intp), rows)


def _names(box: Box) -> str:
    attributes = box.attributes
    if not attributes or not box.index:
        return box.tag
    names = f"{box.tag} {(attributes.get('class') or '')[:150]}"
    if not _NAMED.isdisjoint(attributes):
        for name in _NAMING_ATTRIBUTES:
            if value := attributes.get(name):
                names += f" {value[:60]}"
        if attributes.get("aria-hidden") == "true":
            names += " ariahidden"
    return names


def _hints(block: Block, box: Box) -> str:
    """A block's tag, the class names within it, and the folder or scheme that it links to."""
    href = block.pieces and block.pieces[0][1].href
    if href and (folder := _FOLDER.match(href)):
        return f"{box.tag} {block.hints[:200]} to{folder[1]}"
    return f"{box.tag} {block.hints[:200]}" if block.hints else box.tag


def _name_tokens(names: str) -> list[str]:
    """A tag as `<tag`, then each part of the other names as `.part`."""
    tag, _, rest = names.partition(" ")
    parts = " .".join(["", *_NAME_PART.findall(rest)]).lower().split()
    return [f"<{tag}", *dict.fromkeys(parts)]


def _word_tokens(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def _page_tokens(url: str, metadata: Metadata, body: Box) -> list[str]:
    try:
        segments = urlsplit(url).path.lower().strip("/").split("/")
    except ValueError:
        segments = []
    classes = dict.fromkeys(_NAME_PART.findall(body.get("class")[:150].lower()))
    return [
        *(f"@{name}" for name in (*sorted(metadata.types), *classes)),
        *(f"/{s}" for s in segments[:2]),
    ]
