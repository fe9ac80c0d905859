"""A small neural network that gives each block its chance of being main content.

It passes messages over the tree of groups: each round pools the blocks of every group, then hands
each block what its ancestors, its neighbours and the blocks on the same path have found.
`benchmarks/reader/model.py` is the same network in trainable form.

The weights in `weights.npz` are derived from labelled pages; see `weights.txt` for the credit.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import IO, Final

import numpy as np

from plait.organize.reader.features import Bags, Features, Floats, Indexes

ROUNDS: Final = 2
# BLAS starts threads for larger products, which at these sizes only burns CPU.
_ROWS_AT_ONCE: Final = 16


class Network:
    def __init__(self, file: IO[bytes]) -> None:
        with np.load(file) as arrays:
            tokens = arrays["vocabulary"].tobytes().decode().split("\n")
            self._weights: Mapping[str, Floats] = {
                name: arrays[name].astype(np.float32) for name in arrays if name != "vocabulary"
            }
        # Number 0 stands for a bag with no known token.
        self._numbers = {token: number for number, token in enumerate(tokens, 1)}

    def lookup(self, tokens: Iterable[str]) -> list[int]:
        return list(filter(None, map(self._numbers.get, tokens)))

    def predict(self, page: Features) -> Floats:
        """The probability that each block is main content."""
        parent, own = page.parent, page.block_group
        names = _sum_by(self._embed(page.names), page.box_group)
        names /= np.sqrt(np.bincount(page.box_group), dtype=np.float32)[:, None]
        group = self._layer("group", page.groups, names)
        kind = np.broadcast_to(self._embed(page.page), (len(own), names.shape[1]))
        block = self._layer(
            "block", page.blocks, self._embed(page.words), self._embed(page.hints), kind,
            group[own], group[parent[own]], _over_ancestors(group, parent)[own],
        )  # fmt: skip
        weight = np.sqrt(page.length)[:, None]
        for step in range(ROUNDS):
            chance = self._chance(f"out{step}", block)[:, None]
            mass = chance * page.length[:, None]
            mass /= mass.sum() + 1
            message = np.hstack([self._layer(f"send{step}", block), chance])
            summed = np.hstack([message * weight, weight, mass])
            totals = np.zeros((len(own) + 1, summed.shape[1]))
            np.cumsum(summed, axis=0, dtype=np.float64, out=totals[1:])
            pooled = _means((totals[page.end] - totals[page.start]).astype(np.float32))
            alike = _means(_sum_by(summed, page.path))
            group = self._layer(f"pool{step}", group, pooled, pooled[parent])
            padded = np.zeros((len(own) + 2, message.shape[1]), np.float32)
            padded[1:-1] = message
            block = block + self._layer(
                f"update{step}", block, group[own], group[parent[own]],
                _over_ancestors(group, parent)[own], np.broadcast_to(group[0], group[own].shape),
                padded[:-2], padded[2:], alike[page.path], totals[1:, -1:].astype(np.float32),
            )  # fmt: skip
        return self._chance(f"out{ROUNDS}", block)

    def _embed(self, bags: Bags) -> Floats:
        vectors = self._weights["embedding.weight"][bags.tokens]
        sums = _sum_by(vectors, np.repeat(np.arange(len(bags.sizes)), bags.sizes))
        sums /= np.sqrt(bags.sizes, dtype=np.float32)[:, None]
        return sums[bags.rows]

    def _affine(self, name: str, *inputs: Floats) -> Floats:
        matrix = self._weights[f"{name}.weight"]
        rows = len(inputs[0])
        batches = -(-rows // _ROWS_AT_ONCE)
        stacked = np.zeros((batches * _ROWS_AT_ONCE, len(matrix)), np.float32)
        np.concatenate(inputs, axis=1, out=stacked[:rows])
        product = stacked.reshape(batches, _ROWS_AT_ONCE, -1) @ matrix
        result: Floats = product.reshape(len(stacked), -1)[:rows] + self._weights[f"{name}.bias"]
        return result

    def _layer(self, name: str, *inputs: Floats) -> Floats:
        return np.maximum(self._affine(name, *inputs), np.float32(0))

    def _chance(self, name: str, block: Floats) -> Floats:
        result: Floats = (1 + np.tanh(self._affine(name, block)[:, 0] / 2)) / 2
        return result


@cache
def shipped_network() -> Network:
    with files(__package__).joinpath("weights.npz").open("rb") as file:
        return Network(file)


def _sum_by(values: Floats, index: Indexes) -> Floats:
    """Add up the rows that share an index."""
    width = values.shape[1]
    cells = (index * width)[:, None] + np.arange(width)
    return np.bincount(cells.ravel(), values.ravel()).astype(np.float32).reshape(-1, width)


def _means(sums: Floats) -> Floats:
    """Weighted sums become means. The last two columns are the weight and the content share."""
    return np.hstack([sums[:, :-2] / sums[:, -2:-1], sums[:, -1:]])


def _over_ancestors(values: Floats, parent: Indexes) -> Floats:
    """The maximum over each group and those above it, doubling the reach at every step."""
    while parent.any():
        values = np.maximum(values, values[parent])
        parent = parent[parent]
    highest: Floats = np.maximum(values, values[0])
    return highest
