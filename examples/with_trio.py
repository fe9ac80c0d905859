"""Search, then read the best hit, on trio.

python examples/with_trio.py "trio nursery" [CONFIG]
"""

import sys

import trio

import plait


async def main(query: str, config: str | None = None) -> None:
    async with plait.open_client(config) as client:
        result = await client.search(query, max_results=3)
        for hit in result.hits:
            print(hit.title, hit.url)
        if result.hits:
            page = await client.fetch(result.hits[0].url, max_chars=1_000)
            print(page.markdown if page.ok else f"HTTP {page.status}, {page.verdict}")


trio.run(main, *sys.argv[1:])
