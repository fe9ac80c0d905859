"""Run schemathesis against the daemon's own OpenAPI document: python -m fuzz.daemon [OPTION ...]

It runs in a new network namespace that has loopback alone, so no generated URL reaches anything
but the test's own site. That needs Linux, `unshare` and `ip`. Options go to `schemathesis run`.
"""

import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.daemon import TOKEN, run_daemon, settings_for, stock
from tests.support.site import serve

_ISOLATE = [
    "unshare",
    "--net",
    "--map-root-user",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]

# A valid body can still name an unknown engine, a blocked URL or a page that cannot be read.
_SETTINGS = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "4xx", 502, 503, 504]

[checks.positive_data_acceptance]
expected-statuses = ["2xx", 400, 403, 404, 422, "5xx"]
"""
# Random text is seldom a URL, so half of the fetches are pointed at a real page.
_HOOKS = """
import schemathesis

@schemathesis.hook
def map_body(context, body):
    if isinstance(body, dict) and isinstance(body.get("url"), str) and len(body["url"]) % 2:
        body["url"] = "SITE/page?" + body["url"]
    return body
"""


def main() -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        return subprocess.call([*_ISOLATE, sys.executable, "-m", "fuzz.daemon", *sys.argv[1:]])
    with tempfile.TemporaryDirectory() as name, serve() as site:
        stock(site)
        folder = Path(name)
        (folder / "schemathesis.toml").write_text(f'hooks = "pages"\n{_SETTINGS}')
        (folder / "pages.py").write_text(_HOOKS.replace("SITE", site.url))
        with run_daemon(folder, settings_for(site, "server.max_sessions = 2")) as daemon:
            command = [Path(sys.executable).with_name("schemathesis"), "run"]
            command += [f"{daemon.url}/openapi.json", "--checks", "all", "--max-examples", "100"]
            command += ["--header", f"Authorization: Bearer {TOKEN}", "--request-timeout", "60"]
            failed = subprocess.call([*command, *sys.argv[1:]], cwd=folder)
            bugs = [entry for entry in daemon.log() if entry["level"] == "error"]
    for bug in bugs:
        print(bug["message"])
    return bool(failed or bugs)


if __name__ == "__main__":
    sys.exit(main())
