"""Snapshots of a running client."""

from msgspec import Struct

from plait.protocol.browser import BrowserStatistics


class PoolStatistics(Struct, frozen=True):
    active: int = 0
    waiting: int = 0
    idle: int = 0


class ActorStatistics(Struct, frozen=True):
    open: int
    """Messages that are queued or being handled."""
    capacity: int
    accepted: int
    shed: int
    restarts: int
    parked: bool


class Statistics(Struct, frozen=True):
    actors: dict[str, ActorStatistics]
    connections: PoolStatistics
    browser: BrowserStatistics
    requests: int
    """HTTP requests to providers and sites so far."""
    sharing: bool | None = None
    """Whether the server at `state.url` is in use; None if there is none."""
