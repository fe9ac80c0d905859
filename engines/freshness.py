"""How long a shared cache may reuse a reply, by RFC 9111. Nothing is guessed."""

import httpx

from plait.engines.failure import parse_http_date

MAX_FRESHNESS = 86_400.0


def fresh_for(headers: httpx.Headers, now: float, default: float = 0.0) -> float:
    """Seconds from now. `default` is for a reply that states no lifetime."""
    parts = (part.partition("=") for part in headers.get_list("cache-control", split_commas=True))
    control = {name.strip().lower(): value.strip(' "') for name, _, value in parts}
    if control.keys() & {"no-store", "no-cache", "private"} or "*" in headers.get("vary", ""):
        return 0.0
    if (date := parse_http_date(headers.get("date", ""))) is None:
        date = now
    lifetime = default
    if (stated := control.get("s-maxage", control.get("max-age"))) is not None:
        lifetime = _seconds(stated)
    elif "expires" in headers:
        lifetime = (parse_http_date(headers["expires"]) or date) - date
    age = max(_seconds(headers.get("age", "")), now - date)
    return min(max(lifetime - age, 0.0), MAX_FRESHNESS)


def _seconds(text: str) -> float:
    return float(text[:12]) if text.isdecimal() else 0.0
