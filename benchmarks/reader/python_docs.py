"""Check that every code block and signature in Python's HTML documentation survives.

python -m benchmarks.reader.python_docs FOLDER    # the html folder of python3.11-doc
"""

import argparse
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from plait.organize.reader import extract

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for path in sorted(parser.parse_args().folder.resolve().rglob("*.html")):
        html = path.read_bytes()
        source = LexborHTMLParser(html).css_first('[role="main"]')
        if source is None:
            continue
        for permalink in source.css("a.headerlink"):
            permalink.decompose()
        output = LexborHTMLParser(
            PARSER.render(extract(html, f"https://docs.example/{path.name}").markdown)
        )
        # Code is compared exactly, white space and all.
        for kind, before, after, tidy in (
            ("code blocks", "pre", "pre", lambda text: text.lstrip("\n").rstrip()),
            ("signatures", "dt.sig", "code", _squeezed),
            ("headings", "h1, h2, h3, h4, h5, h6", "h1, h2, h3, h4, h5, h6", _squeezed),
        ):
            expected = Counter(tidy(node.text()) for node in source.css(before))
            lost = expected - Counter(tidy(node.text()) for node in output.css(after))
            wanted[kind] += expected.total()
            found[kind] += expected.total() - lost.total()
            if lost:
                print(f"{path.name}: lost {lost.total()} {kind}, such as {next(iter(lost))[:60]!r}")
    for kind, count in wanted.items():
        print(f"{kind}: {found[kind]:,} of {count:,}")


if __name__ == "__main__":
    main()
