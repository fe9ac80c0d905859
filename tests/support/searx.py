"""Debian's searx on loopback, with every one of its engines replaced."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process):
    for _ in range(1200):
        assert process.poll() is None, "the server exited"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError


@contextmanager
def run_searx(folder, upstreams):
    """Yields its URL and process. Each upstream is a URL that answers in SearXNG's format."""
    port = free_port()
    engines = [
        {
            "name": f"upstream{number}",
            "shortcut": f"u{number}",
            "engine": "json_engine",
            "categories": "general",
            "enable_http": True,
            "search_url": url + "?q={query}",
            "results_query": "results",
            "url_query": "url",
            "title_query": "title",
            "content_query": "content",
        }
        for number, url in enumerate(upstreams)
    ]
    head, _, rest = EXAMPLE_SETTINGS.read_text().partition("\nengines:")
    head = head.replace("ultrasecretkey", secrets.token_hex()).replace("8888", str(port))
    settings = folder / "settings.yml"
    settings.write_text(f"{head}\nengines: {json.dumps(engines)}\n{rest[rest.index('locales:') :]}")
    environment = os.environ | {"SEARX_SETTINGS_PATH": str(settings)}
    with (
        (folder / "searx.log").open("wb") as log,
        subprocess.Popen(["searx-run"], env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.terminate()
