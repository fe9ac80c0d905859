"""What is known about each block of a draft: who agrees, what it looks like, what is around it."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Final

from plait.organize.merging.draft import Entry
from plait.organize.merging.versions import Unit, Version

NAMES: Final = (
    "bias support trusted_support best_trust lone passed_over beyond_others "
    "linked size prose heading code table item quote echo repeat "
    "before_core after_core near_support near_prose near_linked wide_support wide_prose "
    "next_support previous_support heading_next_support prose_support prose_best_trust "
    "prose_passed_over prose_after_core core_share core_share_prose lone_trust"
).split()  # noqa: SIM905

_SENTENCE_ENDS: Final = tuple(".!?。！？…:：")


def is_prose(unit: Unit) -> bool:
    """Whether a unit is written in sentences."""
    return (
        unit.kind == "paragraph"
        and unit.linked < 0.5
        and len(unit.words) >= 6
        and (unit.text.rstrip("*_\"”’')）」").endswith(_SENTENCE_ENDS) or len(unit.words) >= 25)
    )


def features(entries: Sequence[Entry], versions: Sequence[Version]) -> list[list[float]]:
    """One row for each entry, in the order of `NAMES`. No source's name or place is used."""
    sizes = [len(entry.unit.words) for entry in entries]
    prose = [float(is_prose(entry.shown)) for entry in entries]
    linked = [max(entry.unit.linked, entry.shown.linked) for entry in entries]
    support = [sum(entry.cover.values()) / len(versions) for entry in entries]
    trust, reach = _standing(entries, versions, sizes, prose, linked)
    all_trust = sum(trust.values())
    trusted = [sum(trust[v] * s for v, s in entry.cover.items()) / all_trust for entry in entries]

    # The core is the prose that the versions most agree on.
    core = list(
        accumulate(n * s**3 * (p + 0.1) for n, s, p in zip(sizes, trusted, prose, strict=True))
    )
    core_share = sum(n * s * p for n, s, p in zip(sizes, support, prose, strict=True)) / (
        sum(n * p for n, p in zip(sizes, prose, strict=True)) + 1
    )
    near_support, near_prose, near_linked = (
        _smooth(x, sizes, 30) for x in (trusted, prose, linked)
    )
    wide_support, wide_prose = (_smooth(x, sizes, 200) for x in (trusted, prose))
    keys = [tuple(entry.unit.words) for entry in entries]
    counts = Counter(keys)
    best_copy: dict[tuple[str, ...], int] = {}
    for index, key in enumerate(keys):
        if support[index] > support[best_copy.setdefault(key, index)]:
            best_copy[key] = index

    rows = []
    for index, entry in enumerate(entries):
        unit, cover = entry.shown, entry.cover
        # A version that goes on past a block chose to leave it out; one that stops may be cut off.
        passed_over = beyond = best_trust = 0.0
        for version in versions:
            share = cover.get(version, 0.0)
            best_trust = max(best_trust, trust[version] * share)
            first, last = reach[version]
            if first <= index <= last:
                passed_over += (1 - share) * trust[version] / all_trust
            elif index > last:
                beyond += (1 - share) * trust[version] / all_trust
        lone = float(sum(cover.values()) < 1.5)
        is_heading, sentence = float(unit.kind == "heading"), prose[index]
        after_core = (core[index - 1] / core[-1] if index else 0.0) ** 8
        following = trusted[index + 1] if index + 1 < len(entries) else 0.0
        rows.append(
            [
                1.0,
                support[index],
                trusted[index],
                best_trust,
                lone,
                passed_over,
                beyond,
                linked[index],
                math.log(min(sizes[index], 200)) / 4,
                sentence,
                is_heading,
                float(unit.kind == "fence"),
                float(unit.kind == "table"),
                float(bool(unit.parents) and unit.parents[-1].kind == "list_item"),
                float(bool(unit.parents) and unit.parents[0].kind == "blockquote"),
                max(entry.echo, best_copy[keys[index]] != index),
                float(counts[keys[index]] > 2),
                (1 - core[index] / core[-1]) ** 8,
                after_core,
                near_support[index],
                near_prose[index],
                near_linked[index],
                wide_support[index],
                wide_prose[index],
                following,
                trusted[index - 1] if index else 0.0,
                is_heading * following,
                sentence * support[index],
                sentence * best_trust,
                sentence * passed_over,
                sentence * after_core,
                core_share,
                core_share * sentence,
                lone * best_trust,
            ]
        )
    return rows


def _standing(
    entries: Sequence[Entry],
    versions: Sequence[Version],
    sizes: Sequence[int],
    prose: Sequence[float],
    linked: Sequence[float],
) -> tuple[dict[Version, float], dict[Version, tuple[int, int]]]:
    """How free of clutter each version is, and the first and last entry that it has."""
    total = dict.fromkeys(versions, 1.0)
    clutter = dict.fromkeys(versions, 0.0)
    reach = dict.fromkeys(versions, (len(entries), -1))
    for index, entry in enumerate(entries):
        # Clutter is counted by the block: a menu is many blocks and few words.
        weight = math.sqrt(sizes[index])
        is_content = prose[index] or entry.shown.kind in ("fence", "table")
        doubt = 0.0 if is_content else 0.5 + linked[index] / 2
        alone = 1 - (sum(entry.cover.values()) - 1) / max(1, len(versions) - 1)
        for version, share in entry.cover.items():
            total[version] += weight * share
            clutter[version] += weight * share * doubt * min(1.0, alone)
            if share >= 0.5:
                reach[version] = (min(reach[version][0], index), index)
    return {v: (1 - clutter[v] / total[v]) ** 4 + 0.01 for v in versions}, reach


def _smooth(values: Sequence[float], sizes: Sequence[int], span: int) -> list[float]:
    """The mean of the other entries' values, fading over about `span` words each way."""
    keeps = [math.exp(-(min(size, span) + 3) / span) for size in sizes]
    means = [0.0] * len(values)
    for order in (range(len(values)), range(len(values) - 1, -1, -1)):
        running = 0.0
        for index in order:
            means[index] += running / 2
            running += (values[index] - running) * (1 - keeps[index])
    return means
