"""Where heavy, pure work runs."""

import os
import pickle
import subprocess
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Protocol, TypeVar

import trio

from plait.protocol.errors import InternalError, PlaitError

T = TypeVar("T")

_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import work_for_parent; work_for_parent()"
)
_BEGUN = b"plait is at work\n"


class Offload(Protocol):
    def __call__(self, work: Callable[[], T], /) -> Awaitable[T]: ...


class Long(partial[T]):
    """Work that can be pickled, and that takes longer than starting an interpreter does."""


def one_thread() -> Offload:
    """More threads would only fight the event loop for the interpreter.

    Even one makes the loop wait 5 ms after every system call, so `Long` work gets a process.
    """
    threads, processes = trio.CapacityLimiter(1), trio.CapacityLimiter(1)

    async def offload(work: Callable[[], T]) -> T:
        if isinstance(work, Long) and _is_an_interpreter(sys.executable):
            async with processes:
                outcome = await _in_process(work)
            if isinstance(outcome, PlaitError):
                raise outcome
            if outcome is not None:
                result: T = outcome[0]
                return result
        return await trio.to_thread.run_sync(work, limiter=threads, abandon_on_cancel=True)

    return offload


async def inline(work: Callable[[], T]) -> T:
    """For tests on a mock clock, which would jump ahead while a thread works."""
    await trio.lowlevel.checkpoint()
    return work()


def _is_an_interpreter(executable: str | None) -> bool:
    """In a frozen program, or one that embeds Python, `sys.executable` is that program."""
    name = os.path.basename(executable or "").lower()
    return name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False)


async def _in_process(work: Long[Any]) -> tuple[Any] | PlaitError | None:
    """None if a thread should do it: no child can start here, or a bug needs its traceback.

    The child is a plain interpreter, so the host's `__main__` is not run again. Cancelling ends it.
    """
    try:
        child = await trio.run_process(
            [sys.executable, "-P", "-c", _CHILD],
            stdin=pickle.dumps(sys.path) + pickle.dumps(work),
            capture_stdout=True,
            stderr=subprocess.DEVNULL,
            check=False,
        )
    except OSError:
        return None
    _, begun, reply = child.stdout.partition(_BEGUN)
    if begun and child.returncode:
        return InternalError("The process that was reading a large page died.")
    outcome: tuple[Any] | PlaitError | None = pickle.loads(reply) if begun else None
    return outcome


def work_for_parent() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # Where cores are few, searches come first.
    work, out = pickle.load(sys.stdin.buffer), sys.stdout.buffer
    sys.stdout = sys.stderr
    out.write(_BEGUN)
    out.flush()
    outcome: object
    try:
        outcome = (work(),)
    except Exception as error:  # noqa: BLE001 - the parent meets a bug again, in its thread
        outcome = error if isinstance(error, PlaitError) else None
    pickle.dump(outcome, out)
    out.flush()
