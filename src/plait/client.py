"""The client that programs use."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import httpx

from plait.actors.offload import Offload
from plait.actors.runtime import Runtime
from plait.engines.net.dial import Resolver, system_resolver
from plait.protocol.config import Preset
from plait.protocol.requests import (
    Investigate,
    ListEngines,
    Recency,
    checked,
    checked_fetch,
    checked_search,
)
from plait.protocol.results import EngineStatus, Page, Research, SearchResult
from plait.protocol.statistics import Statistics
from plait.settings import ConfigSource, load_config


class Client:
    """Made by `open_client`. Any number of tasks may use it at once.

    Methods raise only `PlaitError`. Cancelling one raises `trio.Cancelled` and stops its work,
    unless an identical call is sharing that.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def search(
        self,
        query: str,
        *,
        max_results: int = 10,
        preset: Preset | None = None,
        site: str | None = None,
        exclude: Sequence[str] = (),
        recency: Recency | None = None,
        language: str | None = None,
        engines: Sequence[str] | None = None,
        cache: bool = True,
    ) -> SearchResult:
        """Ask several providers and fuse their hits. Finding nothing is not an error."""
        request = checked_search(
            query=query,
            max_results=max_results,
            preset=preset,
            site=site,
            exclude=exclude,
            recency=recency,
            language=language,
            engines=engines,
            cache=cache,
        )
        return await self._runtime.dispatcher.ask(request)

    async def fetch(
        self,
        url: str,
        *,
        max_chars: int = 20_000,
        offset: int = 0,
        digest: str | None = None,
        focus: str | None = None,
        preset: Preset | None = None,
        engines: Sequence[str] | None = None,
        public: bool = False,
        cache: bool = True,
    ) -> Page:
        """Read a page as Markdown. An error page or a wall is returned too: check `Page.ok`.

        `public` lets remote engines have a URL that looks like a secret.
        """
        request = checked_fetch(
            url=url,
            max_chars=max_chars,
            offset=offset,
            digest=digest,
            focus=focus,
            preset=preset,
            engines=engines,
            public=public,
            cache=cache,
        )
        return await self._runtime.dispatcher.ask(request)

    async def research(
        self,
        question: str,
        *,
        max_chars: int = 12_000,
        pages: int | None = None,
        preset: Preset | None = None,
        site: str | None = None,
        exclude: Sequence[str] = (),
        recency: Recency | None = None,
        language: str | None = None,
        engines: Sequence[str] | None = None,
        cache: bool = True,
    ) -> Research:
        """Search, read the best pages, and quote what answers the question, with citations."""
        search = checked_search(
            query=question,
            preset=preset,
            site=site,
            exclude=exclude,
            recency=recency,
            language=language,
            engines=engines,
            cache=cache,
        )
        request = checked(Investigate, search=search, max_chars=max_chars, pages=pages)
        return await self._runtime.dispatcher.ask(request)

    async def engines(self, *, check: bool = False) -> tuple[EngineStatus, ...]:
        """Every provider, on or off. `check` makes one small real call to each that is on."""
        return await self._runtime.dispatcher.ask(ListEngines(check=check))

    def statistics(self) -> Statistics:
        return self._runtime.statistics()


@asynccontextmanager
async def open_client(
    config: ConfigSource = None,
    *,
    state_dir: str | os.PathLike[str] | None = None,
    transport: httpx.AsyncBaseTransport | None = None,
    resolver: Resolver = system_resolver,
    offload: Offload | None = None,
) -> AsyncIterator[Client]:
    """Run plait inside the block. On leaving it, calls still under way get `Aborted`.

    `config` is None, a `Config`, or the path of a TOML file. With `state_dir`, cooldowns, counts
    and part-read pages are kept there and shared between processes; otherwise nothing is written.

    The rest is for tests: `transport` replaces the network (and with it the address guard),
    `resolver` DNS, and `offload` the worker thread.
    """
    folder = Path(state_dir).expanduser() if state_dir is not None else None  # noqa: ASYNC240
    runtime = Runtime(load_config(config), transport, resolver, offload, folder)
    async with runtime.running():
        yield Client(runtime)
