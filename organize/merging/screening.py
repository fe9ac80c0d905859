"""Tell a page from what a fetcher returns in its place, and data from prose."""

import re
from typing import Final

import msgspec

from plait.organize.words import LINK, UNSPACED, visible
from plait.protocol.document import Format
from plait.protocol.merged import Fitness

_SAMPLE_CHARS: Final = 30_000
# Sizes are in characters outside links, a character of Chinese counting as three.
_THIN: Final = 200
_WALL: Final = 1_500
_SHORT_WALL: Final = 400

_CHALLENGE_TITLE: Final = re.compile(
    r"(?:just a moment|attention required|access denied|access to this page has been denied"
    r"|are you a (?:robot|human)|security check|robot check|human verification|captcha"
    r"|one more step|pardon our interruption|request (?:blocked|rejected)|403 forbidden"
    r"|too many requests|verification required|client challenge|ddos-guard"
    r"|(?:百度)?安全验证|人机验证|访问验证|验证码|环境异常|请稍候)\W*(?:$|[|\-–—] )"
)
_CHALLENGE: Final = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure)(?: that)? you(?: are|'re) (?:a |not a )?"
    r"(?:human|robot|bot)|checking (?:your browser|if the site connection)"
    r"|enable javascript and cookies to continue|(?:complete|solve) the (?:security check|captcha)"
    r"|unusual (?:traffic|activity) from your|you have been blocked|press (?:&|and) hold to"
    r"|needs to review the security of your|performing security verification|incapsula incident"
    r"|you don't have permission to access|enable js and disable any ad"
    r"|完成.{0,6}验证|拖动.{0,4}滑块|访问过于频繁|正在验证您|确认您是真人"
)
_LOGIN_TITLE: Final = re.compile(
    r"(?:^|[|\-–—·:] ?)(?:please |member |user |account )?(?:(?:log|sign)[ -]?(?:in|on)"
    r"(?: to [\w .]{1,30}| or sign up| required)?|authentication required|请?(?:用户|账号)?登[录入]"
    r"|ログイン|anmelden|connexion|iniciar sesión)\W*(?:$|[|\-–—·] )"
)
_LOGIN: Final = re.compile(
    r"(?:log|sign) ?in(?: or \w+(?: \w+){0,2})? to (?:continue|view|see|read|access)"
    r"|you (?:must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)? ?in\b|please (?:log|sign) ?in\b"
    r"|(?:login|authentication) (?:is )?required|请先?登录|登录后.{0,4}(?:查看|继续|阅读|访问)"
)
_PASSWORD_FORM: Final = re.compile(r"forgot (?:your )?password|忘记密码")
_SHELL: Final = re.compile(
    r"(?:enable|turn on|requires?) javascript|javascript (?:is|must be) (?:required|disabled"
    r"|enabled|not available)|without javascript enabled|(?:启用|开启) ?javascript"
    r"|^\W*(?:loading|加载中)\W*$"
)
_FIRST_HEADING: Final = re.compile(r"^#{1,2} +(.+)|^(.+)\n=+$", re.MULTILINE)
_UNSPACED: Final = re.compile(f"[{UNSPACED}]")
# Replacement and control characters; UTF-8 read as Latin-1 or Windows-1252; UTF-8 through GBK.
_DAMAGE: Final = re.compile(
    "[\ufffd\x00-\x08\x0e-\x1a\x7f-\x9f]|[ÂÃÐÑâ-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘“•˜™š›œžŸ]{1,2}|锟斤拷"
)
_XML: Final = re.compile(r"<\?xml\s|<(rss|feed|urlset|sitemapindex|svg)[\s>]")
_ELEMENT: Final = re.compile(
    r"<(?!(?:html|body|div|p|a|span|table|section|article|main|center|details|pre|ul|ol|h\d)\b)"
    r"([A-Za-z][\w:.-]*+)[\s>]"
)


def judge(markdown: str, title: str = "") -> Fitness:
    """What a fetcher's Markdown is. A page of some length that mentions logins is still content.

    Only the first 30,000 characters are read.
    """
    sample = markdown[:_SAMPLE_CHARS]
    spread = sample[:3000] + sample[3000:][-3000:]
    if sum(map(len, _DAMAGE.findall(spread))) > 0.05 * len(spread) + 3:
        return "garbled"
    # Most pages are settled here, by their long lines with no link in them.
    lines = (line.strip() for line in sample.split("\n") if len(line) > 80 and "](" not in line)
    if len(markdown) > _SAMPLE_CHARS or sum(map(len, lines)) >= 2 * _WALL:
        return "content"
    unlinked = " ".join(visible(LINK.sub(" ", sample)).split())
    size = len(unlinked) + 2 * len(_UNSPACED.findall(unlinked, 0, _WALL))
    if size >= _WALL:
        return "content"

    text = " ".join(visible(sample).casefold().split())
    heading = _FIRST_HEADING.search(sample)
    names = [title, (heading[1] or heading[2]) if heading else "", sample.strip().split("\n")[0]]
    names = [visible(name).casefold().strip("# ") for name in names if len(name) < 200]
    short = size < _SHORT_WALL
    titled = any(_CHALLENGE_TITLE.match(name) for name in names)
    if titled + len(set(_CHALLENGE.findall(text))) + short >= 2:
        return "challenge"
    titled = any(_LOGIN_TITLE.search(name) for name in names)
    # Beside a short article there is often a link that offers to log in; a wall says so in text.
    asks = _LOGIN.search(text if size < _THIN else unlinked.casefold())
    if titled + bool(asks) + bool(_PASSWORD_FORM.search(text)) + short >= 2:
        return "login"
    if short and _SHELL.search(text):
        return "shell"
    return "thin" if size < _THIN else "content"


def data_format(text: str) -> Format:
    """Whether text is a JSON object or array, an XML document, or else Markdown."""
    text = text.strip("\ufeff \t\r\n")
    if text.startswith(("{", "[")):
        try:
            msgspec.json.decode(text, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return "markdown"
        return "json"
    element = _ELEMENT.match(text)
    if _XML.match(text) or (element and text.endswith(f"</{element[1]}>")):
        return "xml"
    return "markdown"
