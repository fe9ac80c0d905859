"""One request to a simulated provider, and the material that its reply is made from."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from plait.engines.failure import DAY
from plait.engines.fields import text
from plait.sim.corpus import Corpus, Hit, Page
from plait.sim.messages import Request

ISO = "%Y-%m-%dT%H:%M:%SZ"


class Missing(Exception):
    """The request lacks a field that the real service requires."""


class Asked:
    def __init__(
        self, request: Request, engine: str, corpus: Corpus, count: int, now: float
    ) -> None:
        self.request = request
        self.corpus = corpus
        self.quota_left: int | None = None
        self._engine = engine
        self._count = count
        self._today = int(now // DAY)
        self.fields: dict[str, Any] = dict(parse_qsl(request.target.partition("?")[2]))
        """The query string's and the JSON body's."""
        if request.body:
            try:
                self.fields |= msgspec.json.decode(request.body, type=dict[str, Any])
            except (ValueError, RecursionError):
                raise Missing("a JSON object as its body") from None

    def text(self, path: str) -> str:
        if not (value := text(self.fields, path)):
            raise Missing(path)
        return value

    def hits(self, query: str) -> list[Hit]:
        return self.corpus.hits(self._engine, query, self._count)

    def rows(
        self,
        query_at: str,
        url: str = "url",
        title: str = "title",
        snippet: str = "snippet",
        date: str | None = None,
        stamp: str = ISO,
    ) -> list[dict[str, Any]]:
        """The hits for the query at a path, under a provider's own names."""
        rows: list[dict[str, Any]] = []
        for hit in self.hits(self.text(query_at)):
            rows.append({title: hit.title, url: hit.url, snippet: hit.snippet})
            if date:
                rows[-1][date] = self.date(hit, stamp)
        return rows

    def seconds(self, hit: Hit) -> int:
        return (self._today - hit.age_days) * DAY

    def date(self, hit: Hit, stamp: str = ISO) -> str:
        return _written(self.seconds(hit), stamp)

    def page(self, url_at: str) -> Page:
        return self.corpus.page(self.text(url_at))

    def read(
        self, url_at: str, body: str = "content", url: str = "url", title: str = "title"
    ) -> dict[str, Any]:
        """The page whose URL is at a path, under a provider's own names."""
        page = self.page(url_at)
        return {url: page.url, title: page.title, body: page.markdown}


@lru_cache(256)
def _written(seconds: int, stamp: str) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(stamp)
