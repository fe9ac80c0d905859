"""A store in a SQLite file that several processes share."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import msgspec
import trio

from plait.actors.store import MemoryStore, Table

T = TypeVar("T")

FORMAT_VERSION = 1
_BUSY_SECONDS = 5.0

logger = logging.getLogger("plait")


class FileStore:
    """A file that cannot be used is left as it is, and memory serves until it can."""

    def __init__(self, path: Path, clock: Callable[[], float], max_size: int) -> None:
        self._path = path
        self._clock = clock
        self._max_size = max_size
        self._stand_in = MemoryStore(clock, max_size)
        self._warned = False

    async def transact(self, work: Callable[[Table], T]) -> T:
        try:
            return await trio.to_thread.run_sync(self._transact, work, self._clock())
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                self._warned = True
                logger.warning("%s cannot be used, so nothing is saved: %s", self._path, error)
            return await self._stand_in.transact(work)

    def _transact(self, work: Callable[[Table], T], now: float) -> T:
        if not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        with closing(sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None)) as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                db.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, expiry REAL, value BLOB)")
                db.execute("CREATE INDEX by_expiry ON entries (expiry)")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            elif version != FORMAT_VERSION:
                raise sqlite3.DatabaseError("a newer release of plait wrote it")
            db.execute("DELETE FROM entries WHERE expiry <= ?", (now,))
            result = work(_Rows(db, now, self._max_size))
            db.execute("COMMIT")
            return result


class _Rows:
    def __init__(self, db: sqlite3.Connection, now: float, max_size: int) -> None:
        self.now = now
        self._db = db
        self._max_size = max_size

    def get(self, key: str, shape: type[T]) -> T | None:
        row = self._db.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return msgspec.json.decode(row[0], type=shape) if row else None

    def put(self, key: str, value: object, seconds: float, size: int = 0) -> None:
        row = (key, self.now + seconds, msgspec.json.encode(value))
        self._db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", row)
        if size:  # Only large values can overfill the file. Those nearest their expiry go.
            self._db.execute(
                "DELETE FROM entries WHERE key IN (SELECT key FROM (SELECT key, sum(length(value))"
                " OVER (ORDER BY expiry DESC) AS total FROM entries) WHERE total > ?)",
                (self._max_size,),
            )
