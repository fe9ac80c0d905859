"""A web in memory, for tests on a mock clock."""

import json
from contextlib import asynccontextmanager

import httpx
import msgspec
import trio

import plait
from plait.actors.offload import inline

PUBLIC_ADDRESS = "93.184.216.34"
DEFAULTS_OFF = {name: {"enabled": False} for name in ("tavily", "firecrawl", "anysearch")}
HANG = float("inf")


def config(**tables):
    """A Config from tables written as in TOML, a kind's own options inside `options`."""
    return msgspec.convert(tables, plait.Config)


class Web(httpx.AsyncBaseTransport):
    """Routes by host to async handlers, and records the requests."""

    def __init__(self):
        self.hosts = {}
        self.addresses = {}
        self.requests = []
        self.in_flight = 0

    async def handle_async_request(self, request):
        self.requests.append(request)
        if request.url.host not in self.hosts:
            raise httpx.ConnectError(f"cannot resolve {request.url.host}")
        self.in_flight += 1
        try:
            return await self.hosts[request.url.host](request)
        finally:
            self.in_flight -= 1

    async def resolve(self, host):
        if not (addresses := self.addresses.get(host, [PUBLIC_ADDRESS])):
            raise OSError("no such host")
        return addresses

    def serve(self, host, reply, delay=0.0):
        """`reply` and `delay` are values, or functions of the request."""

        async def handler(request):
            await trio.sleep(delay(request) if callable(delay) else delay)
            return reply(request) if callable(reply) else reply

        self.hosts[host] = handler

    def to(self, host):
        return [request for request in self.requests if request.url.host == host]

    @asynccontextmanager
    async def client(self, state_dir=None, **tables):
        async with plait.open_client(
            config(**tables),
            state_dir=state_dir,
            transport=self,
            resolver=self.resolve,
            offload=inline,
        ) as client:
            yield client

    def searx(self, **delays):
        """Engine tables for SearXNG instances at NAME.test that answer after these delays."""
        for name, delay in delays.items():
            self.serve(f"{name}.test", results(*pages(name)), delay)
        return DEFAULTS_OFF | {name: searx_table(name) for name in delays}


def searx_table(name, **more):
    return {"kind": "searxng", "base_url": f"http://{name}.test", **more}


def pages(name, count=10):
    return [f"https://{name}.example/{number}" for number in range(count)]


def results(*hits):
    """A reply that both SearXNG and Tavily could send. A hit is a URL or a whole row."""
    rows = [{"url": h, "title": h, "content": "text"} if isinstance(h, str) else h for h in hits]
    return httpx.Response(200, json={"results": rows})


def body_of(request):
    return json.loads(request.content)


def statuses(result):
    return {outcome.engine: outcome.status for outcome in result.outcomes}


def details(result):
    return {outcome.engine: outcome.detail for outcome in result.outcomes}


async def timed(call):
    started = trio.current_time()
    result = await call
    return result, round(trio.current_time() - started, 6)
