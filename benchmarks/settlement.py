"""Five searches in a row, with four engines that answer in 300 ms and one that hangs.

python -m benchmarks.settlement        (Debian's searx is measured beside plait)
"""

import tempfile
import time
from pathlib import Path

import httpx

import plait.sync
from tests.support.searx import run_searx
from tests.support.site import Reply, serve

NAMES = ("a", "b", "c", "d", "hung")


def report(name, search):
    seconds = []
    for number in range(5):
        started = time.perf_counter()
        assert search(f"query {number}")
        seconds.append(time.perf_counter() - started)
    print(f"{name:<8}", *(f"{value:6.2f} s" for value in seconds))


def main():
    def engine(request):
        name = request.path.split("/")[1]
        site.closing.wait(None if name == "hung" else 0.3)
        rows = [
            {"url": f"https://{name}.example/{n}", "title": "T", "content": "C"} for n in range(10)
        ]
        return Reply({"results": rows})

    with serve({"*": engine}) as site, tempfile.TemporaryDirectory() as folder:
        engines = {n: plait.EngineConfig(kind="searxng", base_url=f"{site.url}/{n}") for n in NAMES}
        search = plait.SearchConfig(engines=NAMES, preset="balanced")
        with plait.sync.open_client(plait.Config(engines=engines, search=search)) as client:
            report("plait", lambda query: client.search(query).hits)
        with (
            run_searx(Path(folder), [f"{site.url}/{name}/search" for name in NAMES]) as (url, _),
            httpx.Client(base_url=url, params={"format": "json"}, timeout=60) as http,
        ):
            report(
                "searx", lambda query: http.get("/search", params={"q": query}).json()["results"]
            )


if __name__ == "__main__":
    main()
