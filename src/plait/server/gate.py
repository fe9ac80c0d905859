"""What happens around every request: checks, limits, cancellation, errors and the record of it."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from os import urandom

import trio
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plait.actors.actor import contain
from plait.protocol.budget import TRACE
from plait.protocol.errors import PlaitError
from plait.protocol.urls import without_password
from plait.server.access import check_source, check_token
from plait.server.live import LiveClient
from plait.server.metrics import Metrics

OPEN_PATHS = ("/healthz", "/readyz")
BODY_SECONDS = 30.0
CLIENT_LEFT = 499
HANDLES_DISCONNECTS = "plait.handles_disconnects"
"""Set in its scope by an endpoint that must be told that its client left, and not cancelled."""
RECORDED_ELSEWHERE = "plait.recorded_elsewhere"
"""Set in its scope when another worker answers a request, so that it is counted once."""

_REQUEST_ID = re.compile(r"[\w-]{8,64}", re.ASCII)

logger = logging.getLogger("plait.access")


class BodyTooLarge(PlaitError):
    code = "WEB_BODY_TOO_LARGE"


class BodyTimeout(PlaitError):
    code = "WEB_BODY_TIMEOUT"


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        live: LiveClient,
        token: str,
        metrics: Metrics,
        explain: Callable[[Scope, PlaitError], Response],
        admits: Callable[[str, Mapping[str, str]], Awaitable[bool]],
    ) -> None:
        """`admits` says, from a path and headers, whether a request may do without the token."""
        self._app = app
        self._live = live
        self._token = token
        self._metrics = metrics
        self._explain = explain
        self._admits = admits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._request(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = trio.current_time()
        headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]
        }
        given = headers.get("x-request-id", "")
        TRACE.set(trace := given if _REQUEST_ID.fullmatch(given) else urandom(8).hex())
        status, code = None, None

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message.get("headers", ()),
                    (b"x-trace-id", trace.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._admit_and_serve(scope, headers, receive, send_marked)
        except Exception as raised:  # noqa: BLE001 - the per-request guard
            error = contain(raised, "the daemon", trace)
            code = error.code
            if status is None:
                await self._explain(scope, error)(scope, receive, send_marked)
        if not scope.get(RECORDED_ELSEWHERE):
            self._record(scope, status or CLIENT_LEFT, code, trio.current_time() - started)

    async def _admit_and_serve(
        self, scope: Scope, headers: Mapping[str, str], receive: Receive, send: Send
    ) -> None:
        settings = self._live.config.server
        if scope["path"] not in OPEN_PATHS:
            check_source(headers, settings)
            if not await self._admits(scope["path"], headers):
                check_token(headers, self._token)
        body = await _read_body(headers, receive, settings.max_body_bytes)
        if body is None:
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]
        left, answered = trio.Event(), trio.Event()

        async def replay() -> Message:
            if unread:
                return unread.pop()
            await left.wait()
            return {"type": "http.disconnect"}

        async def send_noted(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                answered.set()
            await send(message)

        async def watch() -> None:
            await receive()  # The body has been read, so only the disconnection can come.
            left.set()
            # The end of a reply counts as one too. To cancel then would stop the server halfway
            # through closing the connection, and a drain would wait for it.
            if not answered.is_set() and not scope.get(HANDLES_DISCONNECTS):
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            await self._app(scope, replay, send_noted)
            nursery.cancel_scope.cancel()

    def _record(self, scope: Scope, status: int, code: str | None, seconds: float) -> None:
        # The route's pattern, not the path: a path can hold a session's id, or anything at all.
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.request(route, status, seconds)
        if route in OPEN_PATHS:
            return
        fields = {"route": route, "status": status, "ms": round(seconds * 1000, 1), "code": code}
        if self._live.config.server.log_queries:
            arguments = scope.get("plait.arguments", {})
            for name in arguments.keys() & {"query", "q", "question", "url"}:
                text = str(arguments[name])[:2_000]
                fields[name] = without_password(text).partition("?")[0] if name == "url" else text
        logger.info("request", extra={"fields": fields})


async def _read_body(headers: Mapping[str, str], receive: Receive, limit: int) -> bytes | None:
    """None if the client left first."""
    declared = headers.get("content-length", "")
    body = bytearray()
    with trio.move_on_after(BODY_SECONDS):
        while len(body) <= limit and not (declared.isdecimal() and int(declared) > limit):
            message = await receive()
            if message["type"] != "http.request":
                return None
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= limit:
                return bytes(body)
        raise BodyTooLarge(f"The body is larger than {limit:,} bytes (server.max_body_bytes).")
    raise BodyTimeout(f"The body did not arrive in {BODY_SECONDS:.0f} s.")
