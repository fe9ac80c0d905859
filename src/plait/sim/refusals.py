"""How each kind says that a rate limit is reached, or that a quota is used up."""

from collections.abc import Callable, Mapping
from math import ceil

from msgspec.structs import replace

from plait.sim.conduct import Fate
from plait.sim.corpus import MARK
from plait.sim.messages import Response, as_json

Refuse = Callable[[int, float], Response]
"""Is given the seconds until the limit lifts, and the Unix time."""


def _fixed(status: int, **data: object) -> Refuse:
    response = as_json(data or {"message": f"{MARK} A limit is reached."}, status)
    return lambda wait, now: response


def _brave(code: str) -> Refuse:
    data = {"type": "ErrorResponse", "error": {"status": 429, "code": code, "detail": MARK}}
    return lambda wait, now: as_json(data, 429, {"X-RateLimit-Reset": f"{wait}, {wait}"})


def _doubao(number: int, name: str) -> Refuse:
    error = {"CodeN": number, "Code": name, "Message": MARK}
    return _fixed(200, ResponseMetadata={"Error": error}, Result=None)


def _github(wait: int, now: float) -> Response:
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(ceil(now + wait))}
    return as_json({"message": f"{MARK} API rate limit exceeded"}, 403, headers)


_TOO_MANY = _fixed(429)
_UNPAID = _fixed(402)
_NO_QUOTA = (_TOO_MANY, _TOO_MANY)

# The rate limit's refusal, then the quota's. Other kinds answer 429 and 402.
_REFUSALS: Mapping[str, tuple[Refuse, Refuse]] = {
    "aihot": _NO_QUOTA,
    "anysearch": (
        _fixed(429, code=-1, message=MARK, error_code="rate_limit_exceeded"),
        _fixed(402, code=-1, message=MARK, error_code="user_daily_quota_exhausted"),
    ),
    "baidu": (
        _fixed(429, code="RATE_LIMIT_SEARCH_QPS", message=MARK),
        _fixed(429, code="QUOTA_USER_DAILY_FREE", message=MARK),
    ),
    "bing-rss": _NO_QUOTA,
    "brave": (_brave("RATE_LIMITED"), _brave("QUOTA_LIMITED")),
    "crawl4ai": (_TOO_MANY, _fixed(402, error="no_credit", detail=MARK)),
    "doubao": (_doubao(700429, "FreeRateLimitExceeded"), _doubao(10406, "FreeQuotaExhausted")),
    "exa": (
        _fixed(429, error=MARK, tag="RATE_LIMIT_EXCEEDED"),
        _fixed(402, error=MARK, tag="NO_MORE_CREDITS"),
    ),
    "github": (_github, _github),
    "kimi": (_TOO_MANY, _fixed(429, error={"type": "exceeded_current_quota_error"})),
    "searxng": _NO_QUOTA,
    "serper": (_TOO_MANY, _fixed(400, message=f"Not enough credits {MARK}", statusCode=400)),
    "tavily": (_TOO_MANY, _fixed(432, detail={"error": MARK})),
    "wikipedia": _NO_QUOTA,
    "zhihu": (_fixed(200, Code=30001, Message=MARK), _fixed(200, Code=30002, Message=MARK)),
    "zhipu": (
        _fixed(429, error={"code": "1302", "message": MARK}),
        _fixed(429, error={"code": "1310", "message": MARK}),
    ),
}


def refuse(kind: str | None, fate: Fate, now: float) -> Response:
    """`kind` is None for a site."""
    limited, exhausted = _REFUSALS.get(kind, (_TOO_MANY, _UNPAID)) if kind else _NO_QUOTA
    wait = ceil(fate.wait)
    response = (limited if fate.name == "rate_limited" else exhausted)(wait, now)
    if response.status == 429 and fate.behaviour.retry_after:
        return replace(response, headers={**response.headers, "Retry-After": str(wait)})
    return response
