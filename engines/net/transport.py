"""plait's httpx transport: pooled, guarded, aware of proxies, and safe to cancel at any step."""

import ssl
from collections.abc import Hashable
from typing import Self

import httpx
import trio
from msgspec import Struct

from plait.engines.net.connection import Connection
from plait.engines.net.dial import Resolver, dial, lookup, system_resolver
from plait.engines.net.http1 import Headers
from plait.engines.net.pool import Pool
from plait.engines.net.proxies import Endpoint, EnvironmentProxies, Proxy
from plait.protocol.addresses import Guard

GUARD = "plait.guard"
"""The request extension that holds a `Guard`. The operator's own endpoints have none."""
PROGRESS = "plait.progress"

_BROKEN = (trio.BrokenResourceError, OSError)


class Progress:
    """Tells the owner of a request whether it has left. Other transports leave it at True."""

    sent = True


class Outgoing(Struct, frozen=True):
    """A request as it goes on the wire."""

    method: str
    origin: Endpoint
    target: bytes
    headers: Headers
    body: bytes


class Transport(httpx.AsyncBaseTransport):
    def __init__(self, per_origin: int = 256, resolver: Resolver = system_resolver) -> None:
        self.pool = Pool(per_origin)
        self._resolver = resolver
        self._proxies = EnvironmentProxies()
        self._tls: ssl.SSLContext | None = None
        self._tls_lock = trio.Lock()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, extensions = request.url, request.extensions
        outgoing = Outgoing(
            request.method, Endpoint.of(url), url.raw_path, request.headers.raw, request.content
        )
        progress = extensions.get(PROGRESS) or Progress()
        status, headers, body = await self.send(outgoing, extensions.get(GUARD), progress)
        return httpx.Response(status, headers=headers, stream=body)

    async def send(
        self, request: Outgoing, guard: Guard | None, progress: Progress
    ) -> tuple[int, Headers, httpx.AsyncByteStream]:
        """The status, the headers, and a body that must be closed."""
        origin, target, headers = request.origin, request.target, request.headers
        progress.sent = False
        proxy = self._proxies.choose(origin)
        if proxy and guard:
            guard.check_unpinned(origin.host, await lookup(self._resolver, origin.host))
        if proxy and not proxy.socks and origin.scheme == "http":
            target = b"http://" + origin.authority.removesuffix(":80").encode() + target
            headers = [*headers, *proxy.headers]

        # The guard is part of the key, so that a page never rides a connection that was made,
        # unchecked, to one of the operator's endpoints.
        key = (origin, guard)
        connection = await self.pool.acquire(key)
        try:
            while True:
                reused = connection is not None
                connection = connection or await self._connect(origin, proxy, guard)
                try:
                    await connection.send(request.method, target, headers, request.body)
                    progress.sent = True
                    status, fields = await connection.receive_head()
                    return status, fields, _Body(connection, self.pool, key)
                except (*_BROKEN, httpx.RemoteProtocolError):
                    if connection.heard or not reused:
                        raise
                    connection.close()  # It went stale on the way: try a new one, once.
                    connection = None
        except BaseException as error:
            self.pool.release(key, connection)
            if isinstance(error, _BROKEN):
                raise _translate(error) from None
            raise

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

    def __init__(self, connection: Connection, pool: Pool, key: Hashable) -> None:
        self._connection = connection
        self._pool: Pool | None = pool
        self._key = key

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
        if pool := self._pool:
            self._pool = None
            pool.release(self._key, self._connection)


def _translate(error: Exception) -> httpx.TransportError:
    """Say what went wrong in our own words."""
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return httpx.ConnectError(f"the TLS certificate is not valid: {cause.verify_message}")
    if isinstance(cause, ssl.SSLError):
        return httpx.ConnectError(f"TLS failed: {cause.reason}")
    if isinstance(error, FileNotFoundError):
        return httpx.ConnectError("SSL_CERT_FILE names a file that does not exist")
    return httpx.ReadError("the connection was lost")
