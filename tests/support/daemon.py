"""`plait serve` in a process of its own, with a loopback site as its provider and its web."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import pages
from tests.support.command import NO_DEFAULTS, PLAIT
from tests.support.site import Reply, html

TOKEN = "test-token-0123456789"


def stock(site):
    """Routes for a site that is both a SearXNG instance and the pages that it finds."""
    hits = [
        {"url": f"{site.url}/page?{number}", "title": f"Hit {number}", "content": "The viaduct."}
        for number in range(12)
    ]
    site.routes |= {
        "/search": Reply({"results": hits}),
        "/page": html(pages.article()),
        "/login": html(pages.LOGIN),
    }


def settings_for(site, more=""):
    return (
        f'network.allow = ["127.0.0.1"]\nfetch.engines = ["local"]\n{more}\n{NO_DEFAULTS}'
        f'[engines.home]\nkind = "searxng"\nbase_url = "{site.url}"\n'
    )


@dataclass
class Daemon:
    process: subprocess.Popen
    url: str
    http: httpx.Client
    config: Path
    log_file: Path

    def log(self):
        return [json.loads(line) for line in self.log_file.read_text("utf-8").splitlines()]


@contextmanager
def run_daemon(folder, settings, *arguments, token=TOKEN):
    config, log_file = folder / "plait.toml", folder / "daemon.log"
    config.write_text(settings, "utf-8")
    environment = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
    environment |= {"PLAIT_TOKEN": token, "PLAIT_STATE_DIR": str(folder / "state")}
    environment["XDG_DATA_HOME"] = str(folder / "data")
    command = [*PLAIT, "serve", "--port", "0", "--config", config, *arguments]
    with (
        log_file.open("wb") as log,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, log_file.read_text("utf-8")
            url = line.split()[-1]
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
                yield Daemon(process, url, http, config, log_file)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
