"""Load and check a configuration."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from plait.protocol.addresses import Guard
from plait.protocol.config import Config, EngineConfig
from plait.protocol.errors import ConfigError, PlaitError
from plait.protocol.urls import parse_domain
from plait.protocol.validation import convert

T = TypeVar("T")

ConfigSource = Config | str | os.PathLike[str] | None

MAX_CONFIG_BYTES = 1_000_000


def load_config(source: ConfigSource = None) -> Config:
    """The defaults for None, a TOML file for a path, or a checked copy of a `Config`."""
    if source is None:
        return Config()
    if isinstance(source, Config):
        try:
            return parse_config(msgspec.to_builtins(source))
        except TypeError as error:
            raise ConfigError(f"The configuration holds more than plain values: {error}") from None
    if not isinstance(source, str | os.PathLike):
        raise ConfigError("The configuration is None, a plait.Config or the path of a TOML file.")
    return load_toml(source, parse_config)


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


def parse_config(data: dict[str, Any]) -> Config:
    if isinstance(version := data.get("version"), int) and version > Config().version:
        raise ConfigError(f"Version {version} is for a newer release of plait.")
    tables = data.get("engines", {})
    if not isinstance(tables, dict):
        raise ConfigError(
            "engines holds tables, like [engines.tavily]. A list of names goes under [search] "
            "or [fetch]."
        )
    engines = {name: _engine(name, table) for name, table in tables.items()}
    config = convert({**data, "engines": {}}, Config, ConfigError)
    for block in config.network.allow:
        try:
            Guard.allowing([block])
        except ValueError:
            raise ConfigError(
                f'network.allow takes addresses and ranges like "10.0.0.0/8", not "{block}".'
            ) from None
    official = {
        topic: _domains(f"search.official_sites.{topic}", sites)
        for topic, sites in config.search.official_sites.items()
    }
    fetch = replace(
        config.fetch,
        static_domains=_domains("fetch.static_domains", config.fetch.static_domains),
        static_extensions=tuple(e.strip(" .*").lower() for e in config.fetch.static_extensions),
    )
    search = replace(config.search, official_sites=official)
    return replace(config, engines=engines, search=search, fetch=fetch)


def _engine(name: str, table: object) -> EngineConfig:
    """Keys that no kind shares become `options`, which the engine's own kind checks."""
    if isinstance(table, dict) and isinstance(given := table.get("options", {}), dict):
        shared = {key: table[key] for key in table if key in EngineConfig.__struct_fields__}
        options = {key: value for key, value in table.items() if key not in shared}
        table = {**shared, "options": given | options}
    return convert(table, EngineConfig, ConfigError, f"engines.{name}")


def _domains(where: str, names: tuple[str, ...]) -> tuple[str, ...]:
    domains = tuple(filter(None, map(parse_domain, names)))
    if len(domains) < len(names):
        raise ConfigError(f"{where} takes domains without a path, like docs.python.org.")
    return domains
