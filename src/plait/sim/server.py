"""The simulator on loopback. Each server has a port, since clients pool connections by origin."""

import socket
import struct
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from http.client import responses
from math import inf

import httptools
import trio
from msgspec import Struct

from plait.protocol.config import Config
from plait.protocol.errors import InvalidRequest
from plait.sim.messages import Act, Request
from plait.sim.rewire import for_loopback, rewire
from plait.sim.simulator import PAGES, Simulator, key_in

HOST = "127.0.0.1"
_MAX_REQUEST_BYTES = 2_000_000
_BACKLOG = 65_535
_NO_LINGER = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)


class Running(Struct, frozen=True):
    config: Config
    """Points at the simulator."""
    pages: str
    """The origin of its pages."""


@asynccontextmanager
async def listen(simulator: Simulator, port: int = 0) -> AsyncIterator[Running]:
    """Serve inside the block, from `port` upwards or else on free ports."""
    raised: BaseException | None = None
    with ExitStack() as sockets:
        listeners = {
            name: await _bind(sockets.enter_context(trio.socket.socket()), port and port + number)
            for number, name in enumerate(simulator.servers)
        }
        origins = {n: f"http://{HOST}:{at.socket.getsockname()[1]}" for n, at in listeners.items()}
        simulator.corpus.origin = origins[PAGES]
        async with trio.open_nursery() as nursery:
            for name, listener in listeners.items():
                converse = partial(_converse, simulator, name)
                await nursery.start(trio.serve_listeners, converse, [listener])
            try:
                yield Running(for_loopback(rewire(simulator, origins)), origins[PAGES])
            except Exception as error:  # noqa: BLE001 - raised below, outside an exception group
                raised = error
            nursery.cancel_scope.cancel()
    if raised:
        raise raised


async def _bind(sock: trio.socket.SocketType, port: int) -> trio.SocketListener:
    if sys.platform != "win32":
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        await sock.bind((HOST, port))
        sock.listen(_BACKLOG)
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", "there is no such port")
        raise InvalidRequest(f"Cannot listen on port {port}: {reason}.") from None
    return trio.SocketListener(sock)


class _Inbox:
    """Collects requests from httptools' callbacks."""

    def __init__(self) -> None:
        self.parser = httptools.HttpRequestParser(self)
        self.requests: list[tuple[Request, bool]] = []
        """Each with whether the connection stays open after it."""
        self.on_message_begin()

    def on_message_begin(self) -> None:
        self._target = self._body = self._values = b""

    def on_url(self, part: bytes) -> None:
        self._target += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._values += value + b" "

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        method, target = self.parser.get_method().decode(), self._target.decode("latin-1")
        request = Request(
            method, target, self._body, key_in(self._values, self._target, self._body)
        )
        self.requests.append((request, self.parser.should_keep_alive()))


async def _converse(simulator: Simulator, server: str, stream: trio.SocketStream) -> None:
    inbox, unanswered = _Inbox(), 0
    with suppress(trio.BrokenResourceError, httptools.HttpParserError, httptools.HttpParserUpgrade):
        while unanswered <= _MAX_REQUEST_BYTES and (data := await stream.receive_some()):
            unanswered += len(data)
            inbox.parser.feed_data(data)
            while inbox.requests:
                unanswered = 0
                request, keep_alive = inbox.requests.pop(0)
                act = simulator.act(server, request, trio.current_time())
                if not await _perform(act, stream, request.method == "HEAD") or not keep_alive:
                    return


async def _perform(act: Act, stream: trio.SocketStream, head_only: bool) -> bool:
    """Whether the connection can go on."""
    if act.delay == inf:
        async for _ in stream:  # Until the client gives up.
            pass
        return False
    if act.delay:
        await trio.sleep(act.delay)
    if (response := act.response) is None:
        with suppress(OSError):  # Closing without lingering sends a reset.
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
        return False
    fields = "".join(f"{name}: {value}\r\n" for name, value in response.fields.items())
    head = f"HTTP/1.1 {response.status} {responses.get(response.status, '')}\r\n{fields}\r\n"
    unsent = head.encode()
    for pause, part in [(0.0, b"")] if head_only else act.drops():
        if pause:
            await stream.send_all(unsent)
            await trio.sleep(pause)
            unsent = b""
        await stream.send_all(unsent + part)
        unsent = b""
    return True
