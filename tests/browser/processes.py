"""The Chromium processes that a test has started, found by their profile's folder."""

import time
from contextlib import suppress
from pathlib import Path


def using(folder, kind=""):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = path.read_bytes().decode(errors="replace")
            if f"--user-data-dir={folder}" in words and kind in words:
                found.append(int(path.parent.name))
    return found


def eventually(condition):
    """For what only another process can bring about. The limit is for a test that has failed."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return True
