"""Name a page that stands in for the one asked for: a challenge, a login wall or a shell."""

from typing import Final

from plait.organize.reader.layout import HEADINGS, Block
from plait.organize.reader.parse import Page
from plait.organize.reader.selection import Measures
from plait.organize.walls import CHALLENGE_TEXT, CHALLENGE_TITLE, LOGIN_TEXT, NEEDS_SCRIPT, SIGN_IN
from plait.protocol.document import Verdict

# Lengths of main text, in Latin letters. An article *about* CAPTCHAs or passwords is longer.
_INTERSTITIAL: Final = 1500
_WALL: Final = 700
_SHELL: Final = 300
_THIN: Final = 80

# Elements that only a bot wall serves.
_CHALLENGE_MARKUP: Final = (
    "#challenge-form, #challenge-running, #cf-challenge-running, #challenge-error-text,"
    '#px-captcha, #anubis_challenge, #sec-if-cpt-container, [src*="captcha-delivery.com"],'
    'iframe[src*="_Incapsula_Resource"]'
)
# These also guard ordinary forms, so they count only where there is nothing else.
_CAPTCHA_WIDGET: Final = '.g-recaptcha, .h-captcha, .cf-turnstile, script[src*="awswaf.com"]'
_ACCOUNT_FIELD: Final = 'form input:not([type="hidden"]):not([type="search"])'
_MOUNT_POINT: Final = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-app], [ng-view]"


def judge(page: Page, keep: list[bool], measures: Measures) -> Verdict:
    """The verdict on a page, given which of its blocks are kept."""
    blocks, boxes, tree = page.layout.blocks, page.layout.boxes, page.tree
    kept = [block for block in blocks if keep[block.index] and not measures.furniture[block.box]]
    size = sum(measures.lengths[b.index] * (1 - measures.linked[b.index]) for b in kept)
    if size > _INTERSTITIAL:
        return "content"
    scripted = any("json" not in script.attrs.sget("type") for script in tree.tags("script"))
    # A menu is not content, but a long list of links under a title is what an index is for.
    if not scripted or any(boxes[block.box].tag in HEADINGS for block in kept):
        size = max(size, sum(measures.lengths[block.index] for block in kept) - _SHELL)
    titles = [*page.metadata.titles, *(b.text for b in blocks if boxes[b.box].tag == "h1")]
    # On a large page, telltale phrases outside the content belong to its dialogs and footer.
    everything = _text(blocks if sum(measures.lengths) < 2 * _INTERSTITIAL else kept)
    if _is_challenge(page, titles, everything, size):
        return "challenge"
    if size < _WALL and _is_login(page, titles, _text(kept), size):
        return "login"
    if size < _THIN and tree.css_first(_CAPTCHA_WIDGET):
        return "challenge"
    if size < _THIN:
        notices = "\n".join(node.text() for node in tree.tags("noscript"))
        return "shell" if scripted or NEEDS_SCRIPT.search(f"{everything}\n{notices}") else "thin"
    if size < _SHELL and scripted:
        unmounted = any(not node.text(strip=True) for node in tree.css(_MOUNT_POINT)[:3])
        if unmounted or NEEDS_SCRIPT.search(_text(kept)):
            return "shell"
    return "content"


def _text(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in blocks)


def _is_challenge(page: Page, titles: list[str], text: str, size: float) -> bool:
    titled = any(CHALLENGE_TITLE.search(title) for title in titles)
    if CHALLENGE_TEXT.search(text) and (titled or size < _WALL):
        return True
    return (titled and size < _SHELL) or page.tree.css_first(_CHALLENGE_MARKUP) is not None


def _is_login(page: Page, titles: list[str], text: str, size: float) -> bool:
    titled = any(SIGN_IN.search(title) for title in titles)
    demanded = LOGIN_TEXT.search(text) is not None
    if page.layout.asks_password:
        return titled or demanded or size < _THIN or (size < _SHELL and bool(SIGN_IN.search(text)))
    # Some sites ask for the account first, and for its password on the next page.
    if titled and (size < _THIN or page.tree.css_first(_ACCOUNT_FIELD)):
        return size < _SHELL or demanded
    return size < _SHELL and demanded
