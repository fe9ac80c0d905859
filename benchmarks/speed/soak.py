"""Memory, sockets and tasks after 200,000 mixed calls with faults, against after 20,000."""

import gc
from collections import Counter
from random import Random

import psutil
import trio
from msgspec.structs import replace

import plait
from benchmarks.speed import rig
from plait.load import Traffic
from plait.load.targets import Embedded

CONCURRENCY = 64
FAULTS = {"hang": 0.002, "reset": 0.005, "drip": 0.002, "garbage": 0.005, "error": 0.005}
CANCELLED = 0.02


def held(process):
    gc.collect()
    family = (process, *process.children(recursive=True))
    # The simulator is a child too, and the only one that listens.
    ours = [p for p in family if all(c.status != "LISTEN" for c in p.net_connections())]
    return {
        "memory, MB": sum(p.memory_info().rss for p in ours) / 1e6,
        "sockets": len(process.net_connections()),
        "tasks": trio.lowlevel.current_statistics().tasks_living,
    }


async def benchmark():
    random, endings, process = Random(0), Counter(), psutil.Process()
    pages = {"latency": rig.LATENCY, "size": 8_000, **FAULTS}
    async with rig.upstreams({"p99": 0.1, **FAULTS}, pages) as running:
        config = running.config
        config = replace(
            config,
            search=replace(config.search, engine_timeout=2),
            fetch=replace(config.fetch, local_timeout=2),
        )
        calls = Traffic(fetch_share=0.1, pages=running.pages).calls()
        async with plait.open_client(config) as client:
            target = Embedded(client, simulated=True)

            async def call():
                patience = random.uniform(0, 0.1) if random.random() < CANCELLED else 60
                with trio.move_on_after(patience) as scope:
                    endings[(await target.call(next(calls))).result] += 1
                endings["cancelled"] += scope.cancelled_caught

            marks = []
            for times in (20_000, 180_000):
                await rig.repeat(call, times, CONCURRENCY)
                await trio.sleep(3)  # Stragglers end; idle connections are still pooled.
                marks.append(held(process))
                print(f"after {endings.total():,} calls: {marks[-1]}; {dict(endings)}", flush=True)
    early, late = marks
    return [rig.verdict(name, late[name] / early[name], at_most=1.1) for name in early]


if __name__ == "__main__":
    rig.main(benchmark)
