"""The `plait` command, in a process of its own."""

import json
import subprocess
import sys

PLAIT = [sys.executable, "-P", "-m", "plait"]
NO_DEFAULTS = "".join(
    f"[engines.{name}]\nenabled = false\n" for name in ("tavily", "firecrawl", "anysearch")
)


def run(*arguments, command=PLAIT, **options):
    return subprocess.run(
        [*command, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
