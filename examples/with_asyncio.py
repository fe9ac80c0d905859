"""Search, then read the best hits at once, on asyncio.

python examples/with_asyncio.py "trio nursery" [CONFIG]
"""

import asyncio
import sys

import plait.aio


async def main(query: str, config: str | None = None) -> None:
    async with plait.aio.open_client(config) as client:
        result = await client.search(query, max_results=3)
        reads = (client.fetch(hit.url, focus=query, max_chars=500) for hit in result.hits)
        for page in await asyncio.gather(*reads, return_exceptions=True):
            print(f"{page.final_url}\n{page.markdown}" if isinstance(page, plait.Page) else page)


asyncio.run(main(*sys.argv[1:]))
