"""What every engine of one client shares: the transport, its name on the web, and the time."""

from collections.abc import Callable, Mapping

import httpx

from plait.engines.failure import Declined, Failure
from plait.engines.net.dial import Resolver
from plait.engines.net.exchange import Reply, exchange
from plait.engines.net.transport import GUARD, PROGRESS, Progress
from plait.protocol.addresses import Guard
from plait.protocol.budget import Budget

VERSION = "0.1.0"
USER_AGENT = f"plait/{VERSION} (bot; reads the web for a program or an AI agent)"


class Wire:
    def __init__(
        self,
        transport: httpx.AsyncBaseTransport,
        resolver: Resolver,
        now: Callable[[], float],
        user_agent: str | None = None,
    ) -> None:
        self.transport = transport
        self.resolver = resolver
        self.now = now
        self.user_agent = user_agent or USER_AGENT
        self.requests = 0

    async def send(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str],
        body: bytes | None = None,
        budget: Budget,
        progress: Progress,
        max_bytes: int,
        guard: Guard | None = None,
        enough: Callable[[bytes], bool] | None = None,
    ) -> Reply:
        """Spend one request of the budget. Raises `Failure`, `BlockedURL` or `TooLarge`."""
        if not budget.spend():
            raise Declined("the call's budget of requests is spent", status="skipped")
        self.requests += 1
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            raise Declined("the URL cannot be requested") from None
        # With a Host header given, httpx does not try to decode IDN hosts that browsers accept.
        common = {
            "Host": address.netloc.decode(),
            "User-Agent": self.user_agent,
            "Accept-Encoding": "gzip",
        }
        request = httpx.Request(
            method,
            address,
            headers={**common, **headers},
            content=body,
            extensions={GUARD: guard, PROGRESS: progress},
        )
        try:
            return await exchange(self.transport, request, max_bytes, enough)
        except httpx.RequestError as error:
            raise Failure("failed", str(error) or type(error).__name__) from None
