"""A plain full-text search over a folder of HTML pages: SQLite FTS5, ranked by BM25."""

import re
import sqlite3
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser


class Found(NamedTuple):
    path: str
    """Relative to the folder, so that it can follow the base URL of a static server."""
    title: str
    snippet: str


class Index:
    """Every page's title and whole text, with FTS5's stock stemmer and stock weights.

    One thread at a time may search, whichever thread built the index.
    """

    def __init__(self, folder: Path) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, title, body, tokenize=porter)"
        )
        for file in sorted(folder.rglob("*.html")):
            tree = LexborHTMLParser(file.read_text(encoding="utf-8"))
            title = tree.css_first("title")
            self._db.execute(
                "INSERT INTO pages VALUES (?, ?, ?)",
                (
                    file.relative_to(folder).as_posix(),
                    title.text() if title else "",
                    tree.body.text() if tree.body else "",
                ),
            )

    def search(self, query: str, limit: int = 10) -> list[Found]:
        """The pages with any of the query's words, best first."""
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        if not words:
            return []
        rows = self._db.execute(
            "SELECT path, title, snippet(pages, 2, '', '', '…', 24) FROM pages"
            " WHERE pages MATCH ? ORDER BY rank LIMIT ?",
            (words, limit),
        )
        return [Found(path, title, " ".join(snippet.split())) for path, title, snippet in rows]
