"""Warm processes that parse pages, so that the daemon's event loop never waits for one."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from math import inf
from typing import TypeVar

import trio
import trio_parallel

from plait.actors.offload import Offload, one_thread

T = TypeVar("T")


@asynccontextmanager
async def open_parsers(count: int) -> AsyncIterator[Offload]:
    """With a count of 0, one thread. A process that dies fails one page and is replaced."""
    if not count:
        yield one_thread()
        return
    limiter = trio.CapacityLimiter(count)
    async with (
        trio_parallel.open_worker_context(
            idle_timeout=inf, init=_prepare, grace_period=5
        ) as workers,
        trio.open_nursery() as nursery,
    ):

        async def offload(work: Callable[[], T]) -> T:
            # A cancelled page is finished and dropped: that is quicker than a new process.
            result: T = await workers.run_sync(work, limiter=limiter)
            return result

        async def warm() -> None:
            with suppress(trio_parallel.BrokenWorkerError):  # The first page will report it.
                await offload(os.getpid)

        nursery.start_soon(warm)
        yield offload


def _prepare() -> None:
    from plait.organize import extract

    if hasattr(os, "nice"):
        os.nice(5)  # Where cores are few, searches come first.
    import_module("plait.organize.work")
    extract("<p>Reading one page loads the model.", "")
