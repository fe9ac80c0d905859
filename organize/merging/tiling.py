"""Match two sequences of words, longest shared runs first, wherever they lie."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Final

from plait.organize.merging.versions import grams

# Each round matches what the last left over. Long seeds first, as they are seldom ambiguous.
_SEED_WORDS: Final = (6, 3)
# Only so many places are tried for one seed, which keeps repetitive text linear.
_PLACES: Final = 6
_FREE: Final = re.compile(rb"\x00+")


class Tiling:
    """A one-to-one match between `ours` and `theirs`."""

    def __init__(self, ours: list[str], theirs: list[str]) -> None:
        self.ours, self.theirs = ours, theirs
        self.match = [-1] * len(theirs)
        """For each of their words, its index in ours or -1."""
        self.ours_taken = bytearray(len(ours))
        self.theirs_taken = bytearray(len(theirs))
        for size in _SEED_WORDS:
            for length, there, here in sorted(self._runs(size), key=lambda run: -run[0]):
                self._claim(here, there, length, size)

    def pair(self, here: int, there: int, length: int = 1) -> None:
        self.match[there : there + length] = range(here, here + length)
        self.ours_taken[here : here + length] = b"\1" * length
        self.theirs_taken[there : there + length] = b"\1" * length

    def release(self, start: int, end: int) -> None:
        """Undo the matches of a range of their words."""
        for there in range(start, end):
            if self.match[there] >= 0:
                self.ours_taken[self.match[there]] = self.theirs_taken[there] = 0
                self.match[there] = -1

    def _runs(self, size: int) -> Iterator[tuple[int, int, int]]:
        """Shared runs of free words: length, their start, our start."""
        gaps = _free(self.theirs_taken, size)
        wanted: set[tuple[str, ...]] = set()
        for start, end in gaps:
            wanted.update(grams(self.theirs[start:end], size))
        places: dict[tuple[str, ...], list[tuple[int, int]]] = {}
        for start, end in _free(self.ours_taken, size) if wanted else ():
            for here, gram in enumerate(grams(self.ours[start:end], size), start):
                if gram in wanted:
                    places.setdefault(gram, []).append((here, end))
        for there, end in gaps if places else ():
            expected = self.match[there - 1] if there else 0
            while there <= end - size:
                seen = places.get(tuple(self.theirs[there : there + size]))
                if not seen:
                    there += 1
                    continue
                runs = [
                    (self._length(here, there, min(stop - here, end - there)), there, here)
                    for here, stop in _around(seen, expected)
                ]
                # Among equals, the first place after the last run: repeats then pair in order.
                runs.sort(key=lambda run: (-run[0], run[2] < expected, abs(run[2] - expected)))
                yield from runs
                length, _, here = runs[0]
                expected = here + length
                # The next run may share its first words with the end of this one.
                there += max(1, length - size + 1)

    def _length(self, here: int, there: int, most: int) -> int:
        length, step = 0, 8
        while step:
            stop = min(length + step, most)
            ours, theirs = self.ours[here + length : here + stop], self.theirs
            if stop > length and ours == theirs[there + length : there + stop]:
                length, step = stop, step * 2
            else:
                step //= 2
        return length

    def _claim(self, here: int, there: int, length: int, size: int) -> None:
        """Pair the parts of a run that longer runs have left free on both sides."""
        for gap in list(_FREE.finditer(self.theirs_taken[there : there + length])):
            shift = here + gap.start()
            for free in list(_FREE.finditer(self.ours_taken[shift : here + gap.end()])):
                count = free.end() - free.start()
                if count >= size:
                    self.pair(shift + free.start(), there + gap.start() + free.start(), count)


def _free(taken: bytearray, size: int) -> list[tuple[int, int]]:
    return [gap.span() for gap in _FREE.finditer(taken) if gap.end() - gap.start() >= size]


def _around(places: list[tuple[int, int]], expected: int) -> list[tuple[int, int]]:
    if len(places) <= _PLACES:
        return places
    first = max(0, min(bisect_left(places, (expected - 8, 0)) - 1, len(places) - _PLACES))
    return places[first : first + _PLACES]
