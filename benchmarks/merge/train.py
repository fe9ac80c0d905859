"""Fit the weights that decide which blocks are the body. Needs numpy.

python -m benchmarks.merge.train PATH/TO/wcxb-dev
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.merge.corpus import Page, cut_off, disguised, load
from plait.organize.merging import consensus
from plait.organize.merging.draft import weave
from plait.organize.merging.facts import words
from plait.organize.merging.features import NAMES, features
from plait.organize.merging.tiling import Tiling
from plait.organize.merging.versions import Version, flatten
from plait.organize.words import normalized

CREDIT = (
    "Fitted to labels from WCXB: A Multi-Type Web Content Extraction Benchmark, v1.0, "
    "(c) 2026 Murrough Foley, CC BY 4.0, "
    "https://github.com/Murrough-Foley/web-content-extraction-benchmark"
)
RIDGE = 0.05


def line_ups(page: Page) -> Iterator[tuple[list[str], float]]:
    """Sets of versions as real fetchers might return them, each with its weight in training."""
    rng = random.Random(page.id)
    texts = sorted((text for text in page.versions.values() if text.strip()), key=len)
    yield texts, 2.0
    for count in (2, 2, 3):
        yield rng.sample(texts, min(count, len(texts))), 0.5
    # Several whole-page converters agree about the navigation.
    yield [texts[-1], texts[-1], *rng.sample(texts, min(2, len(texts)))], 0.5
    # All but one stop early.
    for count in (2, 3):
        whole, *others = rng.sample(texts, min(count, len(texts)))
        yield [whole, *(cut_off(text, rng) for text in others)], 0.5


def examples(page: Page) -> np.ndarray:
    """A row for each block: its features, the share of it that is wanted, and its weight."""
    truth = words(normalized(page.truth))
    rows = []
    for texts, weight in line_ups(page):
        named = disguised(texts, random.Random(page.id))
        versions = [Version(n, *item) for n, item in enumerate(named.items(), 1)]
        for version in versions:
            version.read(own_labels=True)
        versions = [version for version in versions if version.units]
        if len(versions) < 2:
            continue
        entries = weave(versions)
        found, spans = flatten([entry.unit for entry in entries])
        wanted = Tiling(truth, found).theirs_taken
        for row, (start, end) in zip(features(entries, versions), spans, strict=True):
            size = end - start
            # Every page counts alike, as in the score, unless its label is a small part of it.
            share = size / max(len(truth), len(found) / 4)
            rows.append([*row, wanted.count(1, start, end) / size, weight * share])
    return np.array(rows).reshape(-1, len(NAMES) + 2)


def fit(tables: Sequence[np.ndarray]) -> list[float]:
    """Weighted ridge logistic regression, by Newton's method."""
    table = np.concatenate(tables)
    x, y, weight = table[:, :-2], table[:, -2], table[:, -1]
    model = np.zeros(len(NAMES))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-x @ model))
        slope = x.T @ (weight * (chance - y)) + RIDGE * model
        curve = (x.T * (weight * chance * (1 - chance))) @ x + RIDGE * np.eye(len(NAMES))
        model -= np.linalg.solve(curve, slope)
    return [round(float(value), 3) for value in model]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    model = fit([examples(page) for page in load(parser.parse_args().corpus)])
    shipped = {"credit": CREDIT, "weights": dict(zip(NAMES, model, strict=True))}
    path = Path(consensus.__file__).with_name("weights.json")
    path.write_text(json.dumps(shipped, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
