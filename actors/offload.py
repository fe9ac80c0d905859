"""Where heavy, pure work runs."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import trio

T = TypeVar("T")


class Offload(Protocol):
    def __call__(self, work: Callable[[], T], /) -> Awaitable[T]: ...


def one_thread() -> Offload:
    """More threads would only fight the event loop for the interpreter."""
    limiter = trio.CapacityLimiter(1)

    async def offload(work: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(work, limiter=limiter, abandon_on_cancel=True)

    return offload


async def inline(work: Callable[[], T]) -> T:
    """For tests on a mock clock, which would jump ahead while a thread works."""
    await trio.lowlevel.checkpoint()
    return work()
