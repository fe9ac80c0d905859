"""What a call returns."""

from typing import Literal

from msgspec import Struct

Status = Literal[
    "ok",
    "empty",
    "skipped",
    "cancelled",
    "timeout",
    "rate_limited",
    "quota_exhausted",
    "insufficient_credits",
    "auth_failed",
    "failed",
]


class Outcome(Struct, frozen=True):
    """What one engine did in one call."""

    engine: str
    status: Status
    elapsed_ms: float = 0.0
    detail: str = ""
