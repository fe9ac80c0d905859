"""MiniWoB++ tasks, solved by scripts that see only the selector map.

    pip install --no-deps --target FOLDER miniwob
    python -m benchmarks.browser.miniwob FOLDER/miniwob/html

Page scripts only seed an episode and read its reward. An episode counts when the task's own reward
is 1, within the task's own time limit.
"""

import mimetypes
import sys
import tempfile
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.browser.policies import POLICIES, Player
from tests.browser.driver import Agent, open_client
from tests.support.site import Reply, serve

GIVE_UP_SECONDS = 40


def page_file(folder, request):
    if not (path := folder / request.path[1:]).is_file():
        return Reply(status=404)
    return Reply(path.read_bytes(), headers={"Content-Type": mimetypes.guess_type(path)[0] or ""})


class Episode(Agent):
    def play(self, task, seed):
        self.deadline = time.monotonic() + GIVE_UP_SECONDS
        self.go(f"/miniwob/{task}.html")
        self.value(f"Math.seedrandom('{seed}'); core.startEpisodeReal()")
        try:
            POLICIES[task](Player(self))
        except (AssertionError, LookupError, ValueError, TypeError) as error:
            print(f"{task}, seed {seed}: {error!r}", file=sys.stderr)
        self.deadline += GIVE_UP_SECONDS
        return self.value("WOB_RAW_REWARD_GLOBAL") == 1

    def call(self, tool, **arguments):
        assert time.monotonic() < self.deadline, "the policy is going round in circles"
        return super().call(tool, **arguments)


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=Path)
    parser.add_argument("tasks", nargs="*", default=sorted(POLICIES))
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    solved = {}
    with (
        serve({"*": partial(page_file, args.pages)}) as site,
        tempfile.TemporaryDirectory() as folder,
        open_client(folder) as client,
    ):
        for task in args.tasks:
            with client.open_browser() as session:
                episode = Episode(session, site)
                solved[task] = sum(episode.play(task, seed) for seed in range(args.seeds))
            print(f"{task:26}{solved[task]:3} of {args.seeds}", flush=True)
    whole = sum(count == args.seeds for count in solved.values())
    print(f"{sum(solved.values())} of {len(solved) * args.seeds} episodes;", end=" ")
    print(f"{whole} of {len(solved)} tasks on every seed.")


if __name__ == "__main__":
    main()
