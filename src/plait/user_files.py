"""Read the files that users write, within a limit, and say what is wrong with one."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from plait.protocol.errors import ConfigError, PlaitError

T = TypeVar("T")

MAX_CONFIG_BYTES = 1_000_000


def load_toml(source: str | os.PathLike[str], parse: Callable[[dict[str, Any]], T]) -> T:
    """What `parse` makes of a file. Every error names the file."""
    path = Path(os.path.expanduser(source))  # `Path.expanduser` raises for an unknown user.
    text = read_text(path, MAX_CONFIG_BYTES, ConfigError)
    try:
        return parse(parse_toml(text))
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # A huge integer raises this, and not `TOMLDecodeError`.
        raise ConfigError(f"It is not valid TOML: {error}.") from None
    except RecursionError:
        raise ConfigError("It is nested too deeply.") from None


def read_bytes(path: Path, limit: int, error: type[PlaitError]) -> bytes:
    """At most `limit` + 1 bytes of a user's file."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as cause:
        raise error(f"Cannot read {path}: {cause.strerror}.") from None


def read_text(path: Path, limit: int, error: type[PlaitError]) -> str:
    return decode_text(read_bytes(path, limit, error), str(path), limit, error)


def decode_text(data: bytes, name: str, limit: int, error: type[PlaitError]) -> str:
    if len(data) > limit:
        raise error(f"{name} is larger than {limit:,} bytes.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise error(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
