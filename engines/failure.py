"""How an engine says that it failed."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from math import isfinite

from plait.protocol.errors import PlaitError
from plait.protocol.results import Status


class Failure(Exception):
    """The provider failed. The breaker hears of it.

    `detail` is shown to users and models, so it is always plait's own words: a provider's error
    text can hold credentials or instructions.
    """

    def __init__(self, status: Status, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.retry_after = retry_after


class Declined(Failure):
    """This one page or query failed, and the provider is healthy."""

    def __init__(
        self, detail: str, error: type[PlaitError] | None = None, status: Status = "failed"
    ) -> None:
        super().__init__(status, detail)
        self.error = error


def parse_retry_after(value: str | None, now: float) -> float | None:
    """Seconds to wait, from a number of seconds or an HTTP date."""
    if not value:
        return None
    try:
        seconds = float(value)
    except ValueError:
        moment = parse_http_date(value)
        return None if moment is None else max(moment - now, 0.0)
    return seconds if isfinite(seconds) and seconds >= 0 else None


def parse_http_date(value: str) -> float | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def by_status(status: int) -> Failure | None:
    """What an HTTP status means when a provider's own codes say no more."""
    detail = f"HTTP {status}"
    if 200 <= status < 300:
        return None
    if 300 <= status < 400:
        return Failure("failed", f"{detail}: APIs may not redirect; check base_url")
    if status == 429:
        return Failure("rate_limited", detail)
    if status == 402:
        return Failure("insufficient_credits", detail)
    if status == 401:
        return Failure("auth_failed", detail)
    if status in (400, 413, 414, 422):
        # One caller's odd query must not pause the provider for everyone.
        return Declined(f"{detail}: the request was rejected")
    return Failure("failed", detail)
