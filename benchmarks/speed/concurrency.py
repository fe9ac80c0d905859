"""CPU per search at 1,000 concurrent searches, against the same client at 16.

With quick upstreams most of the thousand wait for the CPU. With slow ones they all wait on sockets.
"""

import time

import plait
from benchmarks.speed import rig

# However far behind the loop is, no engine is left behind or timed out.
TABLES = {
    "limits": plait.LimitsConfig(max_calls=1_000),
    "network": plait.NetworkConfig(connections_per_origin=1_000),
    "search": plait.SearchConfig(
        preset="custom", custom=plait.CustomPreset(settle=False), engine_timeout=60, timeout=60
    ),
}


async def measure(name, upstreams, few):
    async with (
        rig.upstreams(upstreams, **TABLES) as running,
        plait.open_client(running.config) as client,
    ):

        async def search():
            rig.whole((await client.search(next(rig.queries))).outcomes)

        sides = {
            f"{name}, 16": (search, few, 16, time.process_time),
            f"{name}, 1,000": (search, 4_000, 1_000, time.process_time),
        }
        at_16, at_1000 = (await rig.cpu_per_call(sides, rounds=3)).values()
    return rig.verdict(f"{name}, 1,000 / 16", at_1000 / at_16, at_most=1.3)


async def benchmark():
    return [
        await measure("quick upstreams", {}, 1_600),
        await measure("slow upstreams", {"latency": 3, "p99": 4.5}, 64),
    ]


if __name__ == "__main__":
    rig.main(benchmark)
