"""One trio thread, for programs that run on asyncio or on no event loop at all."""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Generic, TypeVar

import trio

from plait.protocol.errors import Aborted

T = TypeVar("T")


class Portal:
    """Runs async functions on its thread. Any other thread may use it."""

    def __init__(self) -> None:
        self.closed = _running(Future[None]())
        self._lock = threading.Lock()
        self._token: trio.lowlevel.TrioToken | None = None
        self._early: list[Callable[[], None]] = []
        self._closing = False
        # A daemon, so that a client that is never closed does not keep the program alive.
        threading.Thread(target=self._run, name="plait", daemon=True).start()

    def submit(self, work: Callable[[], Awaitable[T]]) -> "Task[T]":
        task = Task(self, work)
        if not self.call_soon(lambda: self._nursery.start_soon(task.run)):
            task.future.set_exception(Aborted("The client is closed."))
        return task

    def close(self) -> None:
        """Cancel what is left. `closed` is done once the thread has nothing more to do."""
        self.call_soon(lambda: self._nursery.cancel_scope.cancel(), last=True)

    def call_soon(self, callback: Callable[[], None], last: bool = False) -> bool:
        with self._lock:
            if self._closing:
                return False
            self._closing = last
            if self._token:
                self._token.run_sync_soon(callback)
            else:
                self._early.append(callback)
            return True

    def _run(self) -> None:
        try:
            trio.run(self._serve)
        finally:
            self.closed.set_result(None)

    async def _serve(self) -> None:
        async with trio.open_nursery() as self._nursery:
            with self._lock:
                self._token = trio.lowlevel.current_trio_token()
                for callback in self._early:
                    callback()
            await trio.sleep_forever()


class Task(Generic[T]):
    def __init__(self, portal: Portal, work: Callable[[], Awaitable[T]]) -> None:
        self.future = _running(Future[T]())
        self._portal = portal
        self._work = work
        self._scope = trio.CancelScope()

    def cancel(self) -> None:
        if not self.future.done():
            self._portal.call_soon(self._scope.cancel)

    async def run(self) -> None:
        try:
            with self._scope:
                self.future.set_result(await self._work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            self.future.set_exception(error)
        finally:
            if not self.future.done():
                self.future.set_exception(Aborted("The client closed before the call ended."))


class Held(Generic[T]):
    """An `async with` block, kept open in one trio task on behalf of another thread."""

    def __init__(self, portal: Portal, make: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self.entered = _running(Future[T]())
        self._left = _running(Future[None]())
        self._portal = portal
        self._make = make
        self._leave = trio.Event()
        self._task = portal.submit(self._hold)
        self._task.future.add_done_callback(self._end)

    def leave(self) -> Future[None]:
        """Done once the block has been left, or given up. It carries any error of leaving."""
        self._portal.call_soon(self._leave.set)
        if not self.entered.done():
            self._task.cancel()
        return self._left

    async def _hold(self) -> None:
        async with self._make() as value:
            self.entered.set_result(value)
            await self._leave.wait()

    def _end(self, task: Future[None]) -> None:
        error = task.exception()
        if not self.entered.done():
            self.entered.set_exception(error)
            self._left.set_result(None)
        elif error is None or isinstance(error, Aborted):  # The client may have closed first.
            self._left.set_result(None)
        else:
            self._left.set_exception(error)


async def next_item(items: AsyncIterator[T]) -> list[T]:
    """One item, or none at the end: a future cannot carry `StopAsyncIteration`."""
    with suppress(StopAsyncIteration, trio.ClosedResourceError):
        return [await anext(items)]
    return []


F = TypeVar("F", bound=Future[Any])


def _running(future: F) -> F:
    """A future that only its work can end, whatever asyncio does to its wrapper."""
    future.set_running_or_notify_cancel()
    return future
