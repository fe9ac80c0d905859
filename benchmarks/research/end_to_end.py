"""`client.research` on the Python manual, served on loopback behind a full-text search.

python -m benchmarks.research.end_to_end PATH/TO/python3.11/html
"""

import argparse
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import plait.sync
from benchmarks.research.index import Index
from benchmarks.research.questions import has_answer, load
from tests.support.site import Reply, html, serve

PAGES = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-chars", type=int, default=6000)
    args = parser.parse_args()
    index, lock, questions, size = Index(args.folder), threading.Lock(), load(), args.max_chars

    def search(request):
        with lock:
            found = index.search(parse_qs(urlsplit(request.target).query)["q"][0])
        rows = [
            {"url": f"{site.url}/{f.path}", "title": f.title, "content": f.snippet} for f in found
        ]
        return Reply({"results": rows})

    def page(request):
        return html((args.folder / request.path[1:]).read_bytes(), Cache_Control="max-age=3600")

    researched = beginnings = 0
    with serve({"/search": search, "*": page}) as site:
        config = plait.Config(
            engines={"searxng": plait.EngineConfig(base_url=site.url)},
            search=plait.SearchConfig(engines=("searxng",)),
            fetch=plait.FetchConfig(engines=("local",)),
            network=plait.NetworkConfig(allow=("127.0.0.1",)),
        )
        with plait.sync.open_client(config) as client:
            for question, answer, _ in questions:
                markdown = client.research(question, max_chars=size, pages=PAGES).markdown
                assert len(markdown) <= size
                researched += has_answer(markdown, answer)
                hits = client.search(question).hits[:PAGES]
                starts = (client.fetch(hit.url, max_chars=size // PAGES).markdown for hit in hits)
                beginnings += any(has_answer(start, answer) for start in starts)
    for name, count in (
        ("research", researched),
        ("the first characters of each page", beginnings),
    ):
        print(f"{name:<36}{count:>3} of {len(questions)}  {count / len(questions):.1%}")


if __name__ == "__main__":
    main()
