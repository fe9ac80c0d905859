"""A quotation from one of several pages."""

from msgspec import Struct


class Passage(Struct, frozen=True, kw_only=True):
    """Consecutive text from under one heading."""

    document: int
    """The index of its page among those that were given."""
    headings: tuple[str, ...]
    """The headings above it, outermost first, as plain text."""
    text: str
    """Verbatim: `markdown[offset : offset + len(text)]` of its page."""
    offset: int
    score: float
    """Relevance, comparable within one call."""
    opening: str = ""
    """What `text` needs before it to stand alone: list markers, a code fence, a table's header."""
    closing: str = ""

    @property
    def markdown(self) -> str:
        """The text as valid Markdown, safe to put beside other passages."""
        return self.opening + self.text + self.closing
