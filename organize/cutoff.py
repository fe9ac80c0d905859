"""How likely a block must be to be kept."""

from collections.abc import Sequence
from operator import mul


def best_cutoff(chances: Sequence[float], sizes: Sequence[float]) -> float:
    """The chance above which a block raises the expected F1, which is half the best such F1.

    It is near one half where a model is sure, and lower where no part of a page stands out.
    """
    wanted = sum(map(mul, sizes, chances))
    best = found = taken = 0.0
    for chance, size in sorted(zip(chances, sizes, strict=True), reverse=True):
        found, taken = found + chance * size, taken + size
        best = max(best, found / (taken + wanted))
    return best
