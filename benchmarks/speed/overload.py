"""Successes a second at twice and ten times capacity, against the peak of a closed loop."""

from itertools import count
from statistics import median

import plait
from benchmarks.speed import rig
from plait.load import Load, Traffic
from plait.load.driver import drive
from plait.load.targets import Embedded, open_daemon

ROUNDS = 9  # Many short ones, since a shared machine's speed drifts within seconds.
firsts = count(0, 10**7)


async def measure(target):
    async def run(**shape):
        load = Load(duration=5, warmup=2, timeout=30, **shape)
        return await drive(target, load, Traffic(first=next(firsts)))

    ratios = {2: [], 10: []}
    for _ in range(ROUNDS):
        closed = [await run(concurrency=callers) for callers in (32, 128)]
        peak, cost = max((report.throughput, report.cpu_ms_per_call) for report in closed)
        print(f"{target.name}: peak {peak:.0f} a second, {cost} ms of CPU each")
        for factor, found in ratios.items():
            report = await run(rate=factor * peak)
            found.append(report.throughput / peak)
            shed = report.latency_of.get("shed")
            print(
                f"  at {factor}x: {report.throughput:.0f} a second, "
                f"{report.cpu_ms_per_call} ms of CPU each, {report.failed} failed, "
                f"p99 {report.latency and report.latency.p99} ms, {report.shed} shed "
                f"with p50 {shed and shed.p50} ms and p99 {shed and shed.p99} ms"
            )
    return [
        rig.verdict(f"{target.name}, {factor}x / peak", median(found), at_least=0.8)
        for factor, found in ratios.items()
    ]


async def benchmark():
    async with rig.upstreams() as running:
        async with plait.open_client(running.config) as client:
            verdicts = await measure(Embedded(client, simulated=True))
        with rig.daemon(running.config) as (url, token, _):
            async with open_daemon(url, token) as daemon:
                return verdicts + await measure(daemon)


if __name__ == "__main__":
    rig.main(benchmark)
