"""Where each unit of a version lies among the units gathered so far, and how it departs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Final, NamedTuple

from plait.organize.merging.facts import Change, change, is_number, skeleton, ungrouped
from plait.organize.merging.tiling import Tiling
from plait.organize.merging.versions import Unit, flatten

# The most words that may stand in for each other and still be one statement reworded.
_GAP_WORDS: Final = 8
_SHORT_WORDS: Final = 24
# A unit this long means the same wherever it is; a shorter one depends on its section.
_PORTABLE_CHARS: Final = 32
_NOT: Final = bytes.maketrans(b"\0\1", b"\1\0")


class Edit(NamedTuple):
    """A few of their words in the place of a few of ours."""

    unit: int
    """The index of our unit."""
    here: int
    """The index of the first of those words in our unit."""
    there: int
    words: tuple[str, ...]
    change: Change | None


class Placement(NamedTuple):
    """What became of one of their units."""

    shared: Counter[int]
    """How many of its words are in each of our units, by index; in its own order."""
    missing: bytes
    """For each of its words, 1 if we lack it."""
    edits: list[Edit]


class Alignment:
    """Their units against ours. Matching is by word, so where paragraphs split does not matter."""

    def __init__(self, ours: list[Unit], theirs: list[Unit]) -> None:
        self._ours, self._theirs = ours, theirs
        our_words, self._our_spans = flatten(ours)
        their_words, self._their_spans = flatten(theirs)
        self._tiling = Tiling(our_words, their_words)
        # The last item answers for index -1, which is an unmatched word.
        self._owner = [*chain(*(repeat(i, len(unit.words)) for i, unit in enumerate(ours))), -1]
        self._release_coincidences()
        self._match_short_units()
        self._shared_headings = {
            unit
            for heading, (start, _) in zip(theirs, self._their_spans, strict=True)
            if heading.kind == "heading" and self._tiling.match[start] >= 0
            for unit in (heading, ours[self._owner[self._tiling.match[start]]])
        }

    def placements(self) -> Iterator[Placement]:
        tiling = self._tiling
        for unit, (start, end) in zip(self._theirs, self._their_spans, strict=True):
            edits = list(self._close_gaps(start, end))
            is_slight = sum(map(len, unit.words[:_PORTABLE_CHARS])) < _PORTABLE_CHARS
            if (edits or is_slight) and self._is_in_another_section(unit, start, end):
                tiling.release(start, end)
                edits = []
            missing = bytes(tiling.theirs_taken[start:end]).translate(_NOT)
            yield Placement(self._shared(start, end), missing, edits)

    def matched(self, index: int) -> bytes:
        """For each word of one of our units, 1 if they have it. Final after `placements`."""
        return bytes(self._tiling.ours_taken[slice(*self._our_spans[index])])

    def _shared(self, start: int, end: int) -> Counter[int]:
        shared = Counter(map(self._owner.__getitem__, self._tiling.match[start:end]))
        del shared[-1]
        return shared

    def _release_coincidences(self) -> None:
        """Undo matches that are only a phrase which two different blocks both use."""
        for start, end in self._their_spans:
            matched = self._tiling.theirs_taken.count(1, start, end)
            if 0 < 2 * matched < end - start and not any(
                count >= max(8, 0.8 * len(self._ours[index].words))
                for index, count in self._shared(start, end).items()
            ):
                self._tiling.release(start, end)

    def _match_short_units(self) -> None:
        """Pair whole units too short to hold a seed, if they lie between the same neighbours."""
        tiling = self._tiling
        for key in (tuple, skeleton):
            table: dict[tuple[str, ...], list[int]] = {}
            for unit, (start, end) in zip(self._ours, self._our_spans, strict=True):
                if end - start <= _SHORT_WORDS and 0 in tiling.ours_taken[start:end]:
                    table.setdefault(key(unit.words), []).append(start)
            previous, following = -1, 0
            for unit, (start, end) in zip(self._theirs, self._their_spans, strict=True):
                if end - start <= _SHORT_WORDS and 0 in tiling.theirs_taken[start:end]:
                    if following < end:
                        following = tiling.theirs_taken.find(1, end) % (len(tiling.match) + 1)
                    limit = tiling.match[following] if following < len(tiling.match) else -1
                    places = table.get(key(unit.words), [])
                    self._match_unit(start, end, places, previous, limit, key is tuple)
                if (last := tiling.theirs_taken.rfind(1, start, end)) >= 0:
                    previous = tiling.match[last]

    def _match_unit(
        self, start: int, end: int, places: list[int], previous: int, limit: int, exact: bool
    ) -> None:
        tiling = self._tiling
        first = bisect_left(places, previous + 1)
        ordered = limit > previous
        between = [p for p in places[first : first + 8] if p < limit or not ordered]
        if not between and exact and len(places) == 1:
            between = places
        own = set(tiling.match[start:end])
        for here in between:
            stop = self._our_spans[self._owner[here]][1]
            if any(tiling.ours_taken[i] and i not in own for i in range(here, stop)):
                continue
            # With other numbers it is the same block only if nothing else could be meant.
            touches = here == previous + 1 or stop == limit
            if not exact and not touches and (len(between) > 1 or not ordered):
                continue
            tiling.release(start, end)
            length = min(stop - here, end - start)
            same = 0
            while same < length and tiling.ours[here + same] == tiling.theirs[start + same]:
                same += 1
            if stop - here == end - start:
                for shift in range(length):
                    if tiling.ours[here + shift] == tiling.theirs[start + shift]:
                        tiling.pair(here + shift, start + shift)
            else:
                tiling.pair(here, start, same)
                if same < length and tiling.ours[stop - 1] == tiling.theirs[end - 1]:
                    tiling.pair(stop - 1, end - 1)
            return

    def _close_gaps(self, start: int, end: int) -> Iterator[Edit]:
        """Compare what lies between the matched runs of a unit, and pair what is the same."""
        tiling = self._tiling
        row = tiling.match[start:end]
        if row[0] >= 0 and row == list(range(row[0], row[0] + len(row))):
            marks = [start]
            gaps = [(start, start), (end, end)]
        else:
            marks = [there for there in range(start, end) if tiling.match[there] >= 0]
            gaps = [
                (left + 1, right)
                for left, right in zip([start - 1, *marks], [*marks, end], strict=True)
                if left < start
                or right == end
                or tiling.match[right] != tiling.match[left] + 1
                or right > left + 1
            ]
        for there, until in gaps if marks else ():
            if until - there <= _GAP_WORDS and (span := self._facing(there, until, start, end)):
                yield from self._compare(*span, there, until, start)
            elif there < until:
                # The two go separate ways here, perhaps after disagreeing about one number.
                for edge, step in ((there, 1), (until - 1, -1)):
                    if (here := self._rival_number(edge, step, start, end)) is not None:
                        yield from self._compare(here, here + 1, edge, edge + 1, start)

    def _rival_number(self, there: int, step: int, start: int, end: int) -> int | None:
        """Our number in the place of theirs, where both adjoin the same three words of a unit."""
        tiling = self._tiling
        if tiling.theirs_taken[there] or not start <= there - 3 * step < end:
            return None
        anchor = tiling.match[there - 3 * step]
        here = anchor + 3 * step
        if anchor < 0 or tiling.match[there - step] != here - step:
            return None
        if not 0 <= here < len(tiling.ours) or self._owner[here] != self._owner[anchor]:
            return None
        both = is_number(tiling.ours[here]) and is_number(tiling.theirs[there])
        return here if both and not tiling.ours_taken[here] else None

    def _facing(self, there: int, until: int, start: int, end: int) -> tuple[int, int] | None:
        """The free words of ours that face a gap in their unit, within one unit of ours."""
        match, taken = self._tiling.match, self._tiling.ours_taken
        if there > start:
            here = match[there - 1] + 1
            stop = self._our_spans[self._owner[here - 1]][1]
            if until < end and 0 <= match[until] - here <= _GAP_WORDS:
                stop = match[until]
            elif until < end:
                return None
        else:
            stop = match[until]
            here = self._our_spans[self._owner[stop]][0]
        if stop - here > _GAP_WORDS or 1 in taken[here:stop] or (here == stop and there == until):
            return None
        return here, stop

    def _compare(self, here: int, stop: int, there: int, until: int, start: int) -> Iterator[Edit]:
        tiling = self._tiling
        owner = self._owner[here if here < stop or there == start else here - 1]
        while here < stop and there < until and tiling.ours[here] == tiling.theirs[there]:
            tiling.pair(here, there)
            here, there = here + 1, there + 1
        while here < stop and there < until and tiling.ours[stop - 1] == tiling.theirs[until - 1]:
            stop, until = stop - 1, until - 1
            tiling.pair(stop, until)
        ours, theirs = tiling.ours[here:stop], tiling.theirs[there:until]
        respaced = (
            _is_respaced(ours, theirs)
            or _is_glued(ours, tiling.theirs, there, until)
            or _is_glued(theirs, tiling.ours, here, stop)
        )
        kind = None if respaced else change(ours, theirs)
        if ours and theirs and (kind or respaced):
            for shift in range(len(theirs)):
                tiling.pair(min(here + shift, stop - 1), there + shift)
        if kind or (ours and theirs and not respaced):
            offset = max(0, here - self._our_spans[owner][0])
            yield Edit(owner, offset, there - start, tuple(theirs), kind)

    def _is_in_another_section(self, unit: Unit, start: int, end: int) -> bool:
        """Whether a match is under another heading, and not just one that a version left out."""
        match = self._tiling.match
        found = [here for here in match[start:end] if here >= 0]
        if not found or unit.kind == "heading":
            return False
        ours, theirs = self._ours[self._owner[found[0]]].heading, unit.heading
        if not ours or not theirs or ours.words == theirs.words:
            return False
        if start and 0 < found[0] - match[start - 1] <= 2 and match[start - 1] >= 0:
            return False
        return (ours in self._shared_headings) == (theirs in self._shared_headings)


def _is_respaced(ours: list[str], theirs: list[str]) -> bool:
    """Whether two runs differ only in spaces, as "2018. 2" and "2018.2", or in digit grouping."""
    our_text, their_text = ungrouped("".join(ours)), ungrouped("".join(theirs))
    if len(ours) != len(theirs):
        return our_text.replace(".", "") == their_text.replace(".", "")
    return our_text == their_text


def _is_glued(word: list[str], other: list[str], start: int, end: int) -> bool:
    """Whether `word` is `other[start:end]` run together with its neighbour in another element."""
    return len(word) == 1 and word[0] in (
        "".join(other[max(0, start - 1) : end]),
        "".join(other[start : end + 1]),
    )
