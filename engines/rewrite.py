"""Change a small file that people and other processes change too."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from plait.protocol.errors import ConfigError

_LOCK_SECONDS = 10.0
_ATTEMPTS = 5


def rewrite(path: Path, change: Callable[[bytes | None], bytes], *, private: bool = False) -> None:
    """Replace the file with `change` of its bytes, or of None if it does not exist. This blocks.

    However the process ends, the file is the old one or the new one. A link is followed, and the
    owner and mode are kept; a new or `private` file gets mode 0600.
    """
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    draft, lock = (target.with_name(f".{target.name}.{end}") for end in ("new", "lock"))
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(lock, timeout=_LOCK_SECONDS, mode=0o600):
            try:
                if not any(_attempt(target, draft, change, private) for _ in range(_ATTEMPTS)):
                    raise ConfigError(f"{path} keeps changing, so it was left alone. Try again.")
            finally:
                draft.unlink(missing_ok=True)
    except Timeout:
        raise ConfigError(f"Another process is writing {path}. Try again.") from None
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None


def _attempt(
    target: Path, draft: Path, change: Callable[[bytes | None], bytes], private: bool
) -> bool:
    """False if the file changed meanwhile: an editor does not take our lock."""
    before = _read(target)
    after = change(before)
    if after == before:
        return True
    old = None if before is None else target.stat()
    if old and not old.st_mode & stat.S_IWUSR:
        raise ConfigError(f"{target} is read-only.")
    draft.unlink(missing_ok=True)  # Left by a writer that was killed.
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(after)
        file.flush()
        if old and sys.platform != "win32":
            with suppress(PermissionError):
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), 0o600 if private else stat.S_IMODE(old.st_mode))
        os.fsync(file.fileno())
    if _read(target) != before:
        return False
    os.replace(draft, target)
    _sync_folder(target.parent)
    return True


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _sync_folder(folder: Path) -> None:
    """Makes the renaming outlast a power cut, on the systems that allow it."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
