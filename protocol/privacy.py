"""Whether a URL may be a secret, and so must not be handed to a third party."""

import re
from urllib.parse import unquote

from plait.protocol.urls import Target

_SECRET_NAME = re.compile(
    r"(?:^|[&;?#])(?:[^=&;]{0,40}(?:token|secret|passw(?:or)?d|signature|credentials?|session_?id"
    r"|(?:api|access|auth|private|secret|share|resource|rl)[-_]?key)[^=&;]{0,20}"
    r"|(?:[^=&;]{0,40}[-_.])?(?:key|sig|auth|authorization|code|pwd|pass|passcode|pin|otp|jwt|sid"
    r"|sessid|phpsessid|session|ticket|invite|nonce|hmac|hash|saml(?:request|response)))=[^&;]",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9_+-]{15,}")
_HEX = re.compile(r"(?=\d*[a-f])[0-9a-f]{16,}|\d{24,}", re.IGNORECASE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile(r"[aeiouy]", re.IGNORECASE)
_CONSONANTS = re.compile(r"[^aeiouy\d_+-]{7}", re.IGNORECASE)


def may_be_secret(target: Target) -> bool:
    """It errs towards yes: the cost of that is only that plait reads the page by itself."""
    if target.authorization:
        return True
    _, _, fragment = target.url.partition("#")
    rest = unquote(f"{target.path}?{target.query}#{fragment}")
    if _SECRET_NAME.search(rest) or _UUID.search(rest) or _HEX.search(rest):
        return True
    return any(_looks_random(run) for run in _RUN.findall(rest))


def _looks_random(run: str) -> bool:
    """Words and numbers make long pieces. Random text changes case or kind every few letters."""
    parts = [part for part in re.split(r"[_+-]", run) if part]
    if any(len(part) >= 15 and (_choppy([part]) or _CONSONANTS.search(part)) for part in parts):
        return True
    return _choppy(parts)


def _choppy(parts: list[str]) -> bool:
    pieces = [piece for part in parts for piece in _PIECE.findall(part)]
    changes = len(pieces) - len(parts)
    length = sum(map(len, parts))
    wordy = sum(len(p) for p in pieces if len(p) >= 4 and p[1:].islower() and _VOWEL.search(p))
    return changes >= 3 and (
        changes * 4 >= length or (changes * 8 >= length and wordy * 2 < length)
    )
