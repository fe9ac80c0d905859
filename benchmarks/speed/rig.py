"""What the speed benchmarks share: five simulated engines on loopback, and a daemon on them."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from pathlib import Path
from statistics import median

import psutil
import trio
from msgspec.structs import replace

from plait import CacheConfig
from plait.load.plan import made_up_query
from plait.sim import Simulator, run_in_subprocess
from plait.sim.process import allow_many_sockets
from plait.sim.rewire import write_config
from plait.sim.scenario import parse_scenario
from plait.sim.simulator import config_of
from tests.support.searx import free_port, wait_for_port

ENGINES = 5
LATENCY = 0.02

queries = map(made_up_query, count())


@asynccontextmanager
async def upstreams(defaults=None, pages=None, **tables):
    """Engines in SearXNG's format, which searx can read too, with ten results each. No cache."""
    allow_many_sockets()
    os.environ["no_proxy"] = "*"
    scenario = parse_scenario(
        {
            "version": 1,
            "defaults": {"latency": LATENCY, **(defaults or {})},
            "engines": {f"engine{number}": {"kind": "searxng"} for number in range(ENGINES)},
            "pages": pages or {},
        }
    )
    config = replace(config_of(scenario), cache=CacheConfig(enabled=False), **tables)
    async with run_in_subprocess(Simulator(scenario, config)) as running:
        yield running


def search_urls(running):
    return [f"{e.base_url}/search" for e in running.config.engines.values() if e.enabled]


@contextmanager
def daemon(config):
    """`plait serve` as users run it, with its state and its log on disk: URL, token, process."""
    port, token = free_port(), secrets.token_hex()
    with tempfile.TemporaryDirectory() as folder:
        write_config(config, path := Path(folder, "sim.toml"))
        command = [sys.executable, "-P", "-m", "plait", "serve", f"--port={port}", "--config", path]
        environment = os.environ | {"PLAIT_TOKEN": token, "PLAIT_STATE_DIR": folder}
        with (
            Path(folder, "log").open("wb") as log,
            subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
        ):
            try:
                wait_for_port(port, process)
                yield f"http://127.0.0.1:{port}", token, psutil.Process(process.pid)
            finally:
                process.terminate()


def cpu_seconds(process):
    """Of a process and its children."""
    return sum(sum(p.cpu_times()[:2]) for p in (process, *process.children(recursive=True)))


async def repeat(call, times, concurrency):
    """A closed loop that is bounded in count and in time."""
    turns = iter(range(times))

    async def caller():
        for _ in turns:
            await call()

    with trio.fail_after(120 + times / 10):
        async with trio.open_nursery() as nursery:
            for _ in range(concurrency):
                nursery.start_soon(caller)


async def cpu_per_call(sides, rounds=5):
    """The median milliseconds of each side, which is (call, times, concurrency, CPU clock).

    The sides take turns, so that the machine's moods fall on all alike. The first turn warms up.
    """
    costs = {name: [] for name in sides}
    for _ in range(rounds + 1):
        for name, (call, times, concurrency, clock) in sides.items():
            before = clock()
            await repeat(call, times, concurrency)
            costs[name].append((clock() - before) * 1000 / times)
    medians = {name: median(values[1:]) for name, values in costs.items()}
    for name, values in costs.items():
        spread = f"{min(values[1:]):.2f} to {max(values[1:]):.2f}"
        print(f"{name}: {medians[name]:.2f} ms of CPU per search ({spread})")
    return medians


def whole(outcomes):
    """A search that skipped work would flatter the figure."""
    assert [outcome.status for outcome in outcomes] == ["ok"] * ENGINES, outcomes


def verdict(name, ratio, at_most=None, at_least=None):
    met = ratio <= at_most if at_least is None else ratio >= at_least
    target = f"at most {at_most:.3g}" if at_least is None else f"at least {at_least:.3g}"
    print(f"{name}: {ratio:.3f} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
    return met


def main(benchmark):
    """`benchmark` gives a list of verdicts. The exit code is 1 if any is a miss."""
    sys.exit(not all(trio.run(benchmark)))
