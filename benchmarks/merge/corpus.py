"""Several extractions of each of some labelled pages."""

import gzip
import json
import random
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

FOLDS = 5


class Page(NamedTuple):
    id: str
    url: str
    versions: dict[str, str]
    truth: str

    @property
    def fold(self) -> int:
        """The same for every page of a site."""
        site = (urlsplit(self.url).hostname or self.id).removeprefix("www.")
        return zlib.crc32(site.encode()) % FOLDS


def load(folder: Path) -> list[Page]:
    """Read a folder that holds versions.jsonl.gz and truth.jsonl.gz."""
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        truth = {row["id"]: row["main_content"] for row in map(json.loads, lines)}
    with gzip.open(folder / "versions.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            Page(row["id"], row["url"] or "", row["versions"], truth[row["id"]])
            for row in map(json.loads, lines)
        ]


def disguised(texts: list[str], rng: random.Random) -> dict[str, str]:
    """Versions shuffled, under names that say nothing."""
    return {f"s{number}": text for number, text in enumerate(rng.sample(texts, len(texts)), 1)}


def cut_off(text: str, rng: random.Random) -> str:
    """The first paragraphs of a version, as from a fetcher that stops early."""
    paragraphs = text.split("\n\n")
    return "\n\n".join(paragraphs[: 1 + int(len(paragraphs) * rng.uniform(0.15, 0.7))])
