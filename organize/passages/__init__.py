"""The passages of one page, or of several, that best answer a question. No language model."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Final

from plait.organize.passages.pieces import Piece, Section, pieces
from plait.organize.passages.ranking import relevance
from plait.protocol.document import Document
from plait.protocol.passage import Passage

__all__ = ["best_passages", "focus"]

# A piece that scores under this share of the best is noise, even if there is room for it.
_FLOOR: Final = 0.2
# Each step down the search ranking costs a page this share of its score.
_RANK_COST: Final = 0.05
# Between two pieces of equal score the shorter leaves more room; this is how much that counts.
_LENGTH_COST: Final = 0.1
_COPY_SHARE: Final = 0.8
_TIGHT_CHARS: Final = 2_000
_LAYOUT_CHARS: Final = 12
_GAP: Final = "[…]"
_LETTERS: Final = re.compile(r"\d+|[^\W\d]{1,4}")

# A document's index and a piece's index in it.
_Place = tuple[int, int]


def focus(document: Document, question: str, max_chars: int) -> str:
    """The most relevant passages under their headings, in page order; "" if nothing matches.

    `[…]` stands between two passages of one section. The result is at most `max_chars` long.
    """

    def framing(section: Section, shown: set[Section]) -> int:
        new = (outer for outer in section.path() if outer not in shown)
        return len(_GAP) + 4 + sum(len(_heading_line(outer)) + 2 for outer in new)

    parts: list[str] = []
    above: tuple[Section, ...] = ()
    for passage, section in _choose([document], question, max_chars, framing):
        headings = [_heading_line(outer) for outer in section.path() if outer not in above]
        parts += headings or [_GAP] * bool(parts)
        parts.append(passage.markdown)
        above = section.path()
    if not parts and max_chars < _TIGHT_CHARS:
        # The headings alone may have left no room.
        bare = _choose([document], question, max_chars, lambda *_: len(_GAP) + 4)
        return f"\n\n{_GAP}\n\n".join(passage.markdown for passage, _ in bare)
    return "\n\n".join(parts)


def best_passages(documents: Sequence[Document], question: str, max_chars: int) -> list[Passage]:
    """The most relevant passages of pages given in search-rank order, best first, without copies.

    Each passage is charged its `markdown`, its headings joined by three characters, and the
    marks and blank lines that set it out. The total is at most `max_chars`.
    """

    def framing(section: Section, _: set[Section]) -> int:
        return _LAYOUT_CHARS + sum(len(outer.heading) + 3 for outer in section.path())

    passages = [passage for passage, _ in _choose(documents, question, max_chars, framing)]
    return sorted(passages, key=lambda passage: -passage.score)


def _heading_line(section: Section) -> str:
    return f"{'#' * section.level} {section.heading}"


def _choose(
    documents: Sequence[Document],
    question: str,
    max_chars: int,
    framing: Callable[[Section, set[Section]], int],
) -> Iterator[tuple[Passage, Section]]:
    """Fill the budget with the best pieces, and join those that touch. In document order.

    `framing` is what a new passage costs beside its text, given the sections already shown.
    """
    divided = [pieces(document, max_chars) for document in documents]
    scores = {
        (rank, index): score / (1 + _RANK_COST * rank)
        for rank, row in enumerate(relevance(divided, question))
        for index, score in enumerate(row)
        if score > 0
    }
    floor = _FLOOR * max(scores.values(), default=0)

    def value(place: _Place) -> float:
        piece = divided[place[0]][place[1]]
        return float(scores[place] / (piece.end - piece.start + 200) ** _LENGTH_COST)

    chosen: set[_Place] = set()
    quoted: dict[tuple[str, ...], int] = {}
    shown: set[Section] = set()
    room = max_chars
    for rank, index in sorted((p for p in scores if scores[p] >= floor), key=value, reverse=True):
        row = divided[rank]
        piece = row[index]
        cost = piece.end - piece.start + len(piece.opening) + len(piece.closing)
        joined = [
            near
            for near in (index - 1, index + 1)
            if (rank, near) in chosen and row[near].section is piece.section
        ]
        for near in joined:
            cost += row[max(near, index)].start - row[min(near, index)].end
        if not joined:
            cost += framing(piece.section, shown)
        if cost <= room and _is_new(piece, rank, quoted):
            shown.update(piece.section.path())
            chosen.add((rank, index))
            room -= cost

    for rank, first, last in _runs(chosen, divided):
        head, tail = divided[rank][first], divided[rank][last]
        start = head.start + head.lead
        passage = Passage(
            document=rank,
            headings=tuple(outer.heading for outer in head.section.path()),
            text=documents[rank].markdown[start : tail.end].rstrip(),
            offset=start,
            score=max(scores[rank, index] for index in range(first, last + 1)),
            opening=head.opening,
            closing=tail.closing,
        )
        yield passage, head.section


def _is_new(piece: Piece, rank: int, quoted: dict[tuple[str, ...], int]) -> bool:
    """Whether no other page has been quoted saying this; if so, note that this one now is.

    A copy with a number of its own is not a copy.
    """
    parts = _LETTERS.findall(piece.plain.casefold())
    phrases = set(zip(parts, parts[1:], parts[2:], parts[3:], strict=False)) or {tuple(parts)}
    fresh = [phrase for phrase in phrases if quoted.get(phrase, rank) == rank]
    has_own_number = any(part.isdigit() and quoted.get((part,), rank) == rank for part in parts)
    if len(fresh) <= (1 - _COPY_SHARE) * len(phrases) and not has_own_number:
        return False
    for phrase in (*phrases, *((part,) for part in parts if part.isdigit())):
        quoted.setdefault(phrase, rank)
    return True


def _runs(chosen: set[_Place], divided: Sequence[Sequence[Piece]]) -> list[tuple[int, int, int]]:
    """The document, first piece and last piece of each unbroken run within a section."""
    runs: list[tuple[int, int, int]] = []
    for rank, index in sorted(chosen):
        row = divided[rank]
        if (rank, index - 1) in chosen and row[index - 1].section is row[index].section:
            runs[-1] = (rank, runs[-1][1], index)
        else:
            runs.append((rank, index, index))
    return runs
