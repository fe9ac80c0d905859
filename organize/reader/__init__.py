"""The page reader: a response body in, a `Document` out."""

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from plait.protocol.document import Document
from plait.protocol.errors import UnsupportedContentType

__all__ = ["extract", "read"]


def extract(html: bytes | str, url: str, *, charset: str | None = None) -> Document:
    """Read an HTML page."""
    if isinstance(html, bytes):
        html = html_to_unicode(f"text/html; charset={charset}" if charset else None, html)[1]
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    tree.strip_tags(["head", "script", "style", "nav", "footer"])
    return Document(title=title.text() if title else "", markdown=tree.text().strip())


def read(body: bytes, url: str, content_type: str | None) -> Document:
    """Read a response body of any type."""
    text = html_to_unicode(content_type, body)[1]
    if "html" in (content_type or "html"):
        return extract(text, url)
    if b"\0" in body[:1024]:
        raise UnsupportedContentType(f"{content_type} is not text")
    return Document(markdown=text, format="json" if "json" in (content_type or "") else "text")
