"""plait's httpx transport: pooled, guarded, aware of proxies, and safe to cancel at any step."""

import ssl
from collections.abc import Callable
from typing import Self

import h11
import httpx
import trio

from plait.engines.net.connection import Connection
from plait.engines.net.dial import Resolver, dial, lookup, system_resolver
from plait.engines.net.pool import Pool
from plait.engines.net.proxies import Endpoint, EnvironmentProxies, Proxy
from plait.protocol.addresses import Guard

GUARD = "plait.guard"
"""The request extension that holds a `Guard`. The operator's own endpoints have none."""
PROGRESS = "plait.progress"

_BROKEN = (trio.BrokenResourceError, h11.RemoteProtocolError, OSError)


class Progress:
    """Tells the owner of a request whether it has left. Other transports leave it at True."""

    sent = True


class Transport(httpx.AsyncBaseTransport):
    def __init__(self, per_origin: int = 256, resolver: Resolver = system_resolver) -> None:
        self.pool = Pool(per_origin)
        self._resolver = resolver
        self._proxies = EnvironmentProxies()
        self._tls: ssl.SSLContext | None = None
        self._tls_lock = trio.Lock()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = Endpoint.of(request.url)
        guard: Guard | None = request.extensions.get(GUARD)
        progress: Progress = request.extensions.get(PROGRESS) or Progress()
        progress.sent = False
        proxy = self._proxies.choose(origin)
        if proxy and guard:
            guard.check_unpinned(origin.host, await lookup(self._resolver, origin.host))
        target, headers = request.url.raw_path, request.headers.raw
        if proxy and not proxy.socks and origin.scheme == "http":
            target = b"http://" + request.url.netloc + target
            headers = [*headers, *proxy.headers]

        async def exchange(connection: Connection) -> h11.Response:
            await connection.send(request.method, target, headers, request.content)
            progress.sent = True
            return await connection.receive_head()

        # The guard is part of the key, so that a page never rides a connection that was made,
        # unchecked, to one of the operator's endpoints.
        key = (origin, guard)
        connection = await self.pool.acquire(key)
        try:
            head = None
            if connection:
                try:
                    head = await exchange(connection)
                except _BROKEN:
                    if connection.heard:
                        raise
                    connection.close()  # It went stale on the way: try a new one, once.
            if connection is None or head is None:
                connection = await self._connect(origin, proxy, guard)
                head = await exchange(connection)
        except BaseException as error:
            self.pool.release(key, connection)
            if isinstance(error, (*_BROKEN, h11.LocalProtocolError)):
                raise _translate(error) from None
            raise
        body = _Body(connection, lambda: self.pool.release(key, connection))
        return httpx.Response(head.status_code, headers=head.headers.raw_items(), stream=body)

    async def _connect(
        self, origin: Endpoint, proxy: Proxy | None, guard: Guard | None
    ) -> Connection:
        hop = proxy.endpoint if proxy else origin
        addresses = await lookup(self._resolver, hop.host)
        if not addresses:
            raise httpx.ConnectError(f"cannot resolve {'the proxy ' if proxy else ''}{hop.host}")
        if guard and not proxy:
            addresses = guard.pin(origin.host, addresses)
        connection = Connection(await dial(addresses, hop.port))
        try:
            if proxy and hop.scheme == "https":
                await connection.start_tls(await self._tls_context(), hop.host)
            if proxy and (proxy.socks or origin.scheme == "https"):
                await proxy.tunnel(connection, origin)
            if origin.scheme == "https":
                await connection.start_tls(await self._tls_context(), origin.host.rstrip("."))
        except BaseException:
            connection.close()
            raise
        return connection

    async def _tls_context(self) -> ssl.SSLContext:
        # Loading the root certificates takes some 60 ms: once, off the loop, and only if needed.
        async with self._tls_lock:
            if self._tls is None:
                self._tls = await trio.to_thread.run_sync(httpx.create_ssl_context)
            return self._tls


class _Body(httpx.AsyncByteStream):
    """Holds the pool slot until it is closed."""

    def __init__(self, connection: Connection, release: Callable[[], None]) -> None:
        self._connection = connection
        self._release: Callable[[], None] | None = release

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        try:
            data = await self._connection.receive_body()
        except _BROKEN as error:
            raise _translate(error) from None
        if not data:
            raise StopAsyncIteration
        return data

    async def aclose(self) -> None:
        if release := self._release:
            self._release = None
            release()


def _translate(error: Exception) -> httpx.TransportError:
    """Say what went wrong in our own words: h11's messages quote header values."""
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return httpx.ConnectError(f"the TLS certificate is not valid: {cause.verify_message}")
    if isinstance(cause, ssl.SSLError):
        return httpx.ConnectError(f"TLS failed: {cause.reason}")
    if isinstance(error, FileNotFoundError):
        return httpx.ConnectError("SSL_CERT_FILE names a file that does not exist")
    if isinstance(error, h11.LocalProtocolError):
        return httpx.LocalProtocolError("a request header has characters that HTTP does not allow")
    if isinstance(error, h11.RemoteProtocolError):
        return httpx.RemoteProtocolError("the reply was cut short or is not HTTP")
    return httpx.ReadError("the connection was lost")
