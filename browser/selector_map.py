"""Choose the lines of a snapshot that fit a budget. No I/O."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from plait.browser.errors import Refused
from plait.browser.snapshot import Line

GAP = "…"
# What a line costs beside its text: an index, a gap mark before it, and line ends.
_CONTROL_COST = 12
_TEXT_COST = 4
_NEIGHBOURS = 3


class Selection(Struct, frozen=True):
    places: list[int]
    """The lines to show, in reading order."""
    more: bool
    """Whether there is a later page among the lines that were given."""
    left_out: int


def select(lines: Sequence[Line], budget: int, page: int, query: str | None) -> Selection:
    """Page 1 is what is nearest the screen. Every line is on exactly one page."""
    candidates = _matching(lines, query) if query else range(len(lines))
    candidates = [place for place in candidates if not lines[place].unread]
    pages: list[list[int]] = [[]]
    room = budget
    for place in sorted(candidates, key=lambda place: lines[place].distance):
        line = lines[place]
        cost = min(len(line.text) + (_CONTROL_COST if line.world else _TEXT_COST), budget)
        if cost > room:
            pages.append([])
            room = budget
        room -= cost
        pages[-1].append(place)
    if page > len(pages):
        raise Refused(f"There is no page {page}: the selector map has {len(pages)}.")
    return Selection(
        sorted(pages[page - 1]), page < len(pages), len(candidates) - len(pages[page - 1])
    )


def write(
    lines: Sequence[Line], places: Sequence[int], budget: int, number: Callable[[Line], int]
) -> list[str]:
    written: list[str] = []
    expected = 0
    for place in places:
        line = lines[place]
        if place != expected:
            written.append(GAP)
        expected = place + 1
        room = budget - _CONTROL_COST
        text = line.text if len(line.text) <= room else line.text[: room - 1] + GAP
        if line.world:
            written.append(f"[{number(line)}] {text}")
        else:
            # A page's own words must not pass for a control.
            written.append(f"\\{text}" if text.startswith("[") else text)
    if places and expected != len(lines):
        written.append(GAP)
    return written


def _matching(lines: Sequence[Line], query: str) -> list[int]:
    """Lines with the words. Text brings the controls after it, and a control the text before."""
    wanted = " ".join(query.casefold().split())
    places: set[int] = set()
    for place, line in enumerate(lines):
        if wanted not in line.text.casefold():
            continue
        places.add(place)
        if line.world is None:
            for after in range(place + 1, min(place + 1 + _NEIGHBOURS, len(lines))):
                if lines[after].world is None:
                    break
                places.add(after)
        elif place and lines[place - 1].world is None:
            places.add(place - 1)
    return sorted(places)
