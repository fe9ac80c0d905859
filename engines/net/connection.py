"""One HTTP/1.1 connection: h11 on a trio stream.

Closing is synchronous, so no cancellation can come between a failure and its clean-up.
"""

import ssl
from collections.abc import Sequence

import h11
import trio

_MAX_HEADER_BYTES = 100 * 1024
_READ_BYTES = 64 * 1024

Headers = Sequence[tuple[bytes, bytes]]


class Connection:
    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream: trio.abc.Stream = stream
        self.heard = False
        """Whether any byte of the current reply has come."""
        self._socket = stream.socket
        self._http = _new_protocol()

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        secure = trio.SSLStream(self.stream, context, server_hostname=host, https_compatible=True)
        await secure.do_handshake()
        self.stream = secure

    async def send(self, method: str, target: bytes, headers: Headers, body: bytes = b"") -> None:
        self.heard = False
        head = self._http.send(h11.Request(method=method, target=target, headers=list(headers)))
        data = self._http.send(h11.Data(body)) if body else b""
        await self.stream.send_all(head + data + self._http.send(h11.EndOfMessage()))

    async def receive_head(self) -> h11.Response:
        while not isinstance(event := await self._next_event(), h11.Response):
            if not isinstance(event, h11.InformationalResponse):
                raise trio.BrokenResourceError
        return event

    async def receive_body(self) -> bytes:
        """The next part of the body; empty at its end."""
        event = await self._next_event()
        return bytes(event.data) if isinstance(event, h11.Data) else b""

    def become_tunnel(self) -> None:
        """Start afresh after a proxy has accepted CONNECT."""
        self._http = _new_protocol()

    def recycle(self) -> bool:
        """Get ready for another request, if the last exchange ended cleanly."""
        http = self._http
        if not (http.our_state is http.their_state is h11.DONE) or http.trailing_data[0]:
            return False
        http.start_next_cycle()
        return True

    def is_stale(self) -> bool:
        """An idle connection with something to read has been closed by its peer."""
        return self._socket.is_readable()

    def close(self) -> None:
        self._socket.close()

    async def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            data = await self.stream.receive_some(_READ_BYTES)
            self.heard = self.heard or bool(data)
            self._http.receive_data(bytes(data))
        return event


def _new_protocol() -> h11.Connection:
    return h11.Connection(h11.CLIENT, max_incomplete_event_size=_MAX_HEADER_BYTES)
