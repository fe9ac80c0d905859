"""The CPU time of a merge against markdown-it-py's full parse, and its growth with size.

python -m benchmarks.merge.speed PATH/TO/wcxb-dev
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from markdown_it import MarkdownIt

from benchmarks.merge.corpus import load
from plait.organize.merging import MAX_VERSION_CHARS, merge


def seconds(work: Callable[[], object], repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def shapes(rng: random.Random) -> dict[str, Callable[[], str]]:
    """Makers of the next stretch of text, for ordinary and for awkward pages."""

    def words(count: int) -> str:
        return " ".join("".join(rng.choices("abcdefgh", k=5)) for _ in range(count))

    return {
        "prose": lambda: f"{words(40)} in 10 days.\n\n",
        "prose run together": lambda: f"{words(12)} in 10 days.\n\n",
        "one paragraph": lambda: f"{words(12)} in 10 days. ",
        "one block repeated": lambda: "The same few words come again in 10 days.\n\n",
        "short items": lambda: f"- {words(1)} 10\n",
        "table of digits": lambda: (
            f"| {rng.randrange(3)} | 10 |\n" + "|-|-|\n" * (rng.random() < 0.01)
        ),
        "open brackets": lambda: "[a](![b][ `10 *",
        "open backticks": lambda: "[^10] " + "`" * rng.randrange(40_000, 50_000),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    markdown = MarkdownIt("commonmark")
    parses, merges = [], []
    for page in load(parser.parse_args().corpus):
        parses.append(sum(seconds(partial(markdown.parse, t)) for t in page.versions.values()))
        merges.append(seconds(partial(merge, page.versions, page.url)))
    ratio = median(m / p for m, p in zip(merges, parses, strict=True))
    print(f"median merge {median(merges) * 1e3:.0f} ms, parse {median(parses) * 1e3:.0f} ms")
    print(f"merge / parse: {median(merges) / median(parses):.2f}; median of pages {ratio:.2f}")

    rng = random.Random(0)
    for name, more in shapes(rng).items():
        times = []
        for size in (MAX_VERSION_CHARS // 10, MAX_VERSION_CHARS):
            text = "".join(more() for _ in range(size // len(more()) + 1))[:size]
            first, *rest = text.split("10")
            changed = first + "".join(rng.choice(["10"] * 9 + ["12"]) + part for part in rest)
            if name == "prose run together":
                changed = changed.replace("\n\n", " ")
            times.append(seconds(partial(merge, {"a": text, "b": changed}, ""), 1))
        print(f"{name:<20}{times[1]:5.1f} s at the limit, {times[1] / times[0]:.0f} times a tenth")


if __name__ == "__main__":
    main()
