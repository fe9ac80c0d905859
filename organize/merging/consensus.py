"""Decide which blocks of a draft are the body, and which of the rest are worth a supplement."""

import math
from collections.abc import Sequence
from importlib.resources import files
from operator import mul
from typing import Final

import msgspec

from plait.organize.merging.draft import Entry
from plait.organize.merging.features import NAMES, features, is_prose
from plait.organize.merging.versions import Version

_KEEP: Final = 0.45
# Below this, prose that no other version has is a cookie notice or a teaser, as a rule.
_PLAUSIBLE: Final = 0.1


def _shipped_weights() -> tuple[float, ...]:
    weights = msgspec.json.decode(files(__package__).joinpath("weights.json").read_bytes())
    return tuple(weights["weights"].get(name, 0.0) for name in NAMES)


WEIGHTS: Final = _shipped_weights()


def chances(
    entries: Sequence[Entry], versions: Sequence[Version], weights: Sequence[float]
) -> list[float]:
    """For each entry, the chance that it is main content: a logistic model of `features`."""
    odds = (sum(map(mul, row, weights)) for row in features(entries, versions))
    return [(1 + math.tanh(value / 2)) / 2 for value in odds]


def in_body(
    entries: Sequence[Entry], versions: Sequence[Version], chance: Sequence[float]
) -> list[bool]:
    """The model's choice, under the rules that a caller can rely on."""
    if len(versions) == 1:
        return [True] * len(entries)
    keep = []
    for entry, value in zip(entries, chance, strict=True):
        is_link = entry.shown.kind == "image" or entry.shown.linked >= 0.5
        keep.append(value >= _KEEP or (len(entry.holders()) == len(versions) and not is_link))
    if not any(keep):
        most = max(len(entry.holders()) for entry in entries)
        return [len(entry.holders()) == most for entry in entries]

    said = {tuple(e.unit.words) for e, kept in zip(entries, keep, strict=True) if kept}
    for index in reversed(range(len(entries))):
        entry, unit = entries[index], entries[index].shown
        before, after = not index or keep[index - 1], index + 1 == len(keep) or keep[index + 1]
        if unit.kind == "image":
            # An image has no words to weigh, so it goes with the text around it.
            keep[index] = (before or after) and 2 * len(entry.holders()) > len(versions)
        elif keep[index]:
            continue
        elif unit.kind == "heading":
            # Text under a heading that was left out would seem to belong to the one before.
            heads_text = index + 1 < len(keep) and after and not unit.linked
            keep[index] = heads_text and entries[index + 1].unit.heading is entry.unit
        elif before and after and is_prose(unit):
            keep[index] = tuple(entry.unit.words) in said  # The page says it twice.
    return keep


def supplements(
    entries: Sequence[Entry], chance: Sequence[float], keep: Sequence[bool]
) -> list[int]:
    """The entries outside the body that look like content, the most deserving first."""
    said = {tuple(e.unit.words) for e, kept in zip(entries, keep, strict=True) if kept}
    merit = {}
    for index, entry in enumerate(entries):
        unit, key = entry.shown, tuple(entry.unit.words)
        if keep[index] or key in said or unit.linked >= 0.5:
            continue
        if unit.kind in ("fence", "table"):
            merit[index] = 1 + chance[index]
        elif is_prose(unit) and chance[index] >= _PLAUSIBLE:
            merit[index] = chance[index]
        elif unit.kind not in ("heading", "image") and chance[index] >= 2.5 * _PLAUSIBLE:
            merit[index] = chance[index] / 2
        else:
            continue
        said.add(key)
    return sorted(merit, key=lambda index: -merit[index])


def fitness(entries: Sequence[Entry], chance: Sequence[float], version: Version) -> float:
    """How near one version is to the main content: its expected F1, by words."""
    wanted = found = size = 0.0
    for entry, value in zip(entries, chance, strict=True):
        words, share = len(entry.unit.words), entry.cover.get(version, 0.0)
        wanted += words * value
        found += words * value * share
        size += words * share
    return 2 * found / (wanted + size)
