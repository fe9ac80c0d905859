"""The client for asyncio. plait runs on one trio thread, and cancelling a call stops its work."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack

from plait import client
from plait.portal import Held, Portal, next_item
from plait.protocol.browser import ToolResult
from plait.protocol.statistics import Statistics
from plait.settings import ConfigSource

if TYPE_CHECKING:
    from plait.browsing import BrowserSession

__all__ = ["Client", "open_client"]

P = ParamSpec("P")
T = TypeVar("T")


async def _call(portal: Portal, work: Callable[[], Awaitable[T]]) -> T:
    task = portal.submit(work)
    try:
        return await asyncio.wrap_future(task.future)
    finally:
        task.cancel()


@asynccontextmanager
async def _hold(
    portal: Portal, make: Callable[[], AbstractAsyncContextManager[T]]
) -> AsyncIterator[T]:
    held = Held(portal, make)
    try:
        yield await asyncio.wrap_future(held.entered)
    finally:
        await asyncio.wrap_future(held.leave())


class _Items(Generic[T]):
    def __init__(self, portal: Portal, items: AsyncIterator[T]) -> None:
        self._next = partial(_call, portal, partial(next_item, items))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        for item in await self._next():
            return item
        raise StopAsyncIteration


def _bridged(
    method: Callable[Concatenate[client.Client, P], Awaitable[T]],
) -> Callable[Concatenate["Client", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def bridged(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _call(self._portal, lambda: method(self._inner, *args, **kwargs))

    return bridged


def _streamed(
    method: Callable[Concatenate[client.Client, P], AbstractAsyncContextManager[AsyncIterator[T]]],
) -> Callable[Concatenate["Client", P], AbstractAsyncContextManager[AsyncIterator[T]]]:
    @asynccontextmanager
    @wraps(method)
    async def streamed(
        self: "Client", /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[AsyncIterator[T]]:
        async with _hold(self._portal, lambda: method(self._inner, *args, **kwargs)) as items:
            yield _Items(self._portal, items)

    return streamed


class _Tools:
    def __init__(self, portal: Portal, session: "BrowserSession") -> None:
        self._portal = portal
        self._session = session

    async def call(self, tool: str, /, **arguments: Any) -> ToolResult:
        return await _call(self._portal, partial(self._session.call, tool, **arguments))


class Client:
    """The methods of `plait.Client`."""

    def __init__(self, portal: Portal, inner: client.Client) -> None:
        self._portal = portal
        self._inner = inner

    search = _bridged(client.Client.search)
    fetch = _bridged(client.Client.fetch)
    research = _bridged(client.Client.research)
    engines = _bridged(client.Client.engines)
    search_stream = _streamed(client.Client.search_stream)
    events = _streamed(client.Client.events)

    @asynccontextmanager
    async def open_browser(self, *, profile: str | None = None) -> AsyncIterator["BrowserSession"]:
        from plait.browsing import BrowserSession

        async with _hold(self._portal, partial(self._inner.open_browser, profile=profile)) as inner:
            yield BrowserSession(_Tools(self._portal, inner))

    async def statistics(self) -> Statistics:
        async def read() -> Statistics:
            return self._inner.statistics()

        return await _call(self._portal, read)


@asynccontextmanager
async def open_client(
    config: ConfigSource = None, **options: Unpack[client.ClientOptions]
) -> AsyncIterator[Client]:
    """Like `plait.open_client`."""
    portal = Portal()
    try:
        async with _hold(portal, partial(client.open_client, config, **options)) as inner:
            yield Client(portal, inner)
    finally:
        portal.close()
        await asyncio.wrap_future(portal.closed)
