"""nDCG@10 of plait's fusion on a ranking corpus, through the public client.

python benchmarks/ranking.py CORPUS_DIR [--rerank]
"""

import argparse
import gzip
import json
from math import log2
from pathlib import Path
from statistics import fmean, median

import httpx
import trio

import plait


def ndcg(urls, grades):
    def dcg(gains):
        return sum(gain / log2(rank + 2) for rank, gain in enumerate(gains[:10]))

    return dcg([grades.get(url, 0) for url in urls]) / dcg(sorted(grades.values(), reverse=True))


async def measure(rows, rerank):
    by_query = {" ".join(row["query"].split()): row for row in rows}
    names = tuple(rows[0]["engines"])

    def answer(request):
        hits = by_query[request.url.params["q"]]["engines"][request.url.host]
        results = [{**hit, "content": hit["snippet"]} for hit in hits]
        return httpx.Response(200, json={"results": results})

    config = plait.Config(
        engines={n: plait.EngineConfig(kind="searxng", base_url=f"http://{n}") for n in names},
        search=plait.SearchConfig(engines=names, preset="deep", rerank=rerank),
    )
    async with plait.open_client(config, transport=httpx.MockTransport(answer)) as client:
        results = [await client.search(row["query"]) for row in rows]
    scores = [
        ndcg([hit.url for hit in result.hits], row["qrels"])
        for result, row in zip(results, rows, strict=True)
    ]
    print(f"plait, rerank = {rerank:<6} {fmean(scores):.4f}")
    if reranks := [result.rerank for result in results if result.rerank]:
        done = sum(outcome.status == "ok" for outcome in reranks)
        took = median(outcome.elapsed_ms for outcome in reranks)
        print(f"  {done} of {len(rows)} were reranked in time; median {took:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rerank", action="store_true", help="needs the rerank extra")
    args = parser.parse_args()
    with gzip.open(args.corpus / "queries.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for name in rows[0]["engines"]:
        alone = (ndcg([h["url"] for h in row["engines"][name]], row["qrels"]) for row in rows)
        print(f"{name + ' alone':<22} {fmean(alone):.4f}")
    for rerank in ("none", "local")[: 1 + args.rerank]:
        trio.run(measure, rows, rerank)


if __name__ == "__main__":
    main()
