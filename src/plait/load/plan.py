"""What a load test sends, and when."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle
from pathlib import Path
from random import Random
from typing import Literal

from msgspec import Struct

from plait.protocol.config import Preset
from plait.protocol.errors import InvalidRequest
from plait.protocol.requests import checked_search
from plait.sim.corpus import page_url
from plait.user_files import read_text

Ability = Literal["search", "fetch"]

_MAX_FILE_BYTES = 50_000_000
_TOPICS = ("tide tables", "canal locks", "bell founding", "dry stone walls", "river ferries")
_PLACES = ("near the estuary", "in the uplands", "along the coast", "of the fens")


class Load(Struct, frozen=True, kw_only=True):
    """Open loop with a `rate`; otherwise closed, with `concurrency` callers. Times in seconds."""

    duration: float = 10.0
    warmup: float = 0.0
    rate: float | None = None
    arrivals: Literal["poisson", "even"] = "poisson"
    concurrency: int = 16
    timeout: float = 60.0
    seed: int = 0

    def schedule(self) -> Iterator[float]:
        """When each call of an open loop is due, from the start of the warm-up."""
        assert self.rate
        random, due = Random(self.seed), 0.0
        for number in count(1):
            if due >= self.warmup + self.duration:
                return
            yield due
            even = self.arrivals == "even"
            due = number / self.rate if even else due + random.expovariate(self.rate)


class Call(Struct, frozen=True):
    ability: Ability
    subject: str
    """The query or the URL."""
    preset: Preset | None = None


class Traffic(Struct, frozen=True, kw_only=True):
    """Given queries and URLs are used in turn, over and over. Without them, each call is new."""

    fetch_share: float = 0.0
    queries: Sequence[str] = ()
    urls: Sequence[str] = ()
    pages: str = ""
    """The origin of a simulator's pages, for want of `urls`."""
    preset: Preset | None = None
    first: int = 0
    """Where the numbers that make calls distinct begin."""

    def calls(self) -> Iterator[Call]:
        queries = cycle(self.queries) if self.queries else map(made_up_query, count(self.first))
        pages = (page_url(self.pages, number) for number in count(self.first))
        urls = cycle(self.urls) if self.urls else pages
        for number in count():
            if int((number + 1) * self.fetch_share) > int(number * self.fetch_share):
                yield Call("fetch", next(urls), self.preset)
            else:
                yield Call("search", next(queries), self.preset)


def read_queries(path: Path) -> list[str]:
    """One a line. Blank lines, and those that start with `# `, are passed over."""
    queries = []
    lines = read_text(path, _MAX_FILE_BYTES, InvalidRequest).splitlines()
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.strip('",;') and not line.startswith("# "):
            try:
                checked_search(query=line)
            except InvalidRequest as error:
                raise InvalidRequest(f"{path}, line {number}: {error}") from None
            queries.append(line)
    if not queries:
        raise InvalidRequest(f"{path} holds no query.")
    return queries


def made_up_query(number: int) -> str:
    return f"{_TOPICS[number % len(_TOPICS)]} {_PLACES[number % len(_PLACES)]} {number}"
