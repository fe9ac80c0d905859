"""Idle connections and per-origin slots. Every operation is O(1)."""

from collections import OrderedDict
from collections.abc import Hashable

import trio

from plait.engines.net.connection import Connection
from plait.protocol.statistics import PoolStatistics

IDLE_SECONDS = 60.0
MAX_IDLE = 512


class _Lane:
    """What the pool holds for one origin. It exists only while it is used."""

    def __init__(self, size: int) -> None:
        self.slots = trio.Semaphore(size)
        self.users = 0
        self.idle: dict[Connection, None] = {}


class Pool:
    def __init__(self, per_origin: int) -> None:
        self._per_origin = per_origin
        self._lanes: dict[Hashable, _Lane] = {}
        self._idle: OrderedDict[Connection, tuple[Hashable, float]] = OrderedDict()
        self._has_idle = trio.Event()
        self._active = self._peak = 0

    async def acquire(self, key: Hashable) -> Connection | None:
        """Take a slot, with the most recently used connection if one is idle.

        Pair it with `release`. If it is cancelled, nothing is held.
        """
        lane = self._lanes.get(key) or self._lanes.setdefault(key, _Lane(self._per_origin))
        lane.users += 1
        try:
            if lane.slots.value:  # No checkpoint: sending the request has one.
                lane.slots.acquire_nowait()
            else:
                await lane.slots.acquire()
        except BaseException:
            lane.users -= 1
            self._prune(key)
            raise
        self._active += 1
        self._peak = max(self._peak, self._active)
        while lane.idle:
            connection, _ = lane.idle.popitem()
            del self._idle[connection]
            if not connection.is_stale():
                return connection
            connection.close()
        return None

    def release(self, key: Hashable, connection: Connection | None) -> None:
        lane = self._lanes[key]
        lane.users -= 1
        lane.slots.release()
        self._active -= 1
        if connection and connection.recycle():
            lane.idle[connection] = None
            self._idle[connection] = (key, trio.current_time() + IDLE_SECONDS)
            self._has_idle.set()
            # Under a heavier load, the connections that it needs come back together.
            if len(self._idle) > max(MAX_IDLE, self._peak - self._active):
                self._evict_oldest()
            return
        if connection:
            connection.close()
        self._prune(key)

    async def evict_idle(self) -> None:
        """Close connections as they expire, until cancelled."""
        while True:
            if not self._idle:
                self._has_idle = trio.Event()
                await self._has_idle.wait()
            elif (expiry := next(iter(self._idle.values()))[1]) > trio.current_time():
                await trio.sleep_until(expiry)
            else:
                self._evict_oldest()

    def close_idle(self) -> None:
        while self._idle:
            self._evict_oldest()

    def statistics(self) -> PoolStatistics:
        waiting = sum(lane.users for lane in self._lanes.values()) - self._active
        return PoolStatistics(active=self._active, waiting=waiting, idle=len(self._idle))

    def _evict_oldest(self) -> None:
        connection, (key, _) = self._idle.popitem(last=False)
        connection.close()
        del self._lanes[key].idle[connection]
        self._prune(key)

    def _prune(self, key: Hashable) -> None:
        lane = self._lanes[key]
        if not lane.users and not lane.idle:
            del self._lanes[key]
