"""CPU per search in the embedded client, against a plain httpx fan-out with RRF."""

import time
from collections import Counter
from functools import partial

import httpx
import trio

import plait
from benchmarks.speed import rig


async def plain_search(http, urls):
    query, scores, hits = next(rig.queries), Counter(), {}

    async def ask(url):
        reply = await http.get(url, params={"q": query, "format": "json"})
        for rank, hit in enumerate(reply.json()["results"], 1):
            scores[hit["url"]] += 1 / (60 + rank)
            hits.setdefault(hit["url"], hit)

    async with trio.open_nursery() as nursery:
        for url in urls:
            nursery.start_soon(ask, url)
    return [hits[url] for url, _ in scores.most_common(10)]


async def benchmark():
    roomy = httpx.Limits(max_connections=100, max_keepalive_connections=100)
    async with (
        rig.upstreams() as running,
        plait.open_client(running.config) as client,
        httpx.AsyncClient(timeout=30) as usual,
        httpx.AsyncClient(timeout=30, limits=roomy) as keeping,
    ):

        async def search():
            rig.whole((await client.search(next(rig.queries))).outcomes)

        urls, clock = rig.search_urls(running), time.process_time
        costs = await rig.cpu_per_call(
            {
                "plait": (search, 800, 16, clock),
                "httpx": (partial(plain_search, usual, urls), 160, 16, clock),
                "httpx, all kept alive": (partial(plain_search, keeping, urls), 160, 16, clock),
            }
        )
    ours = costs.pop("plait")
    return [rig.verdict("plait / the cheaper httpx", ours / min(costs.values()), at_most=0.6)]


if __name__ == "__main__":
    rig.main(benchmark)
