"""CPU time per page, beside trafilatura's on the same pages in the same run.

python -m benchmarks.reader.speed CORPORA
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import trafilatura

from benchmarks.reader.corpora import samples
from plait.organize.reader import extract

READERS = {
    "plait": extract,
    "trafilatura, Markdown with links": lambda html, url: trafilatura.extract(
        html, url=url, output_format="markdown", include_links=True
    ),
    "trafilatura, plain text": lambda html, url: trafilatura.extract(html, url=url),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one page in this many")
    arguments = parser.parse_args()
    pages = list(samples(arguments.corpora, ("wcxb-dev",)))[:: arguments.every]
    for reader in READERS.values():
        reader(pages[0].html, pages[0].url)
    seconds: Counter[str] = Counter()
    for page in pages:
        html = page.html
        for name, reader in READERS.items():
            start = time.process_time()
            reader(html, page.url)
            seconds[name] += time.process_time() - start
    for name, total in seconds.items():
        ratio = seconds["plait"] / total
        print(f"{name:34}{1000 * total / len(pages):7.1f} ms   plait / this: {ratio:.2f}")


if __name__ == "__main__":
    main()
