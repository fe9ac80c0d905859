"""`import plait` and opening a client, against importing trio, httpx and msgspec."""

import os
import sys
import tempfile
from statistics import median

import trio

from benchmarks.speed import rig

RUNS = 21
PROGRAMS = {
    "trio, httpx and msgspec": "import trio, httpx, msgspec",
    "plait": """
import plait, trio
async def main():
    async with plait.open_client():
        await trio.lowlevel.checkpoint()
trio.run(main)
""",
}


async def milliseconds(program):
    """Of CPU, in a fresh interpreter, whose own start is not counted."""
    timed = f"from time import process_time as now\nt = now()\n{program}\nprint(now() - t)"
    done = await trio.run_process([sys.executable, "-P", "-c", timed], capture_stdout=True)
    return float(done.stdout) * 1000


async def benchmark():
    # Installed packages come compiled, and a checkout may not. A first run compiles both sides.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(PYTHONPYCACHEPREFIX=cache, PYTHONDONTWRITEBYTECODE="")
        _, *runs = [[await milliseconds(p) for p in PROGRAMS.values()] for _ in range(RUNS + 1)]
    theirs, ours = medians = [median(times) for times in zip(*runs, strict=True)]
    for name, time in zip(PROGRAMS, medians, strict=True):
        print(f"{name}: {time:.0f} ms")
    return [rig.verdict("plait / its three imports", ours / theirs, at_most=1.5)]


if __name__ == "__main__":
    rig.main(benchmark)
