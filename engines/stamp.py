"""Tell cheaply whether a file has changed."""

import os
from pathlib import Path


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Differs after any write or replacement, and begins with the size. None if it is missing."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino
