"""Change some keys of a TOML text, and leave the rest of it as its author wrote it."""

import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from plait.protocol.errors import ConfigError


class Edit(NamedTuple):
    path: tuple[str, ...]
    value: object
    """None removes the key."""


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """The result is parsed again, so no layout can make an edit land in the wrong table."""
    wanted = tomllib.loads(text)
    crlf = 0 < text.count("\r\n") == text.count("\n")
    edited = text.replace("\r\n", "\n") if crlf else text
    for edit in edits:
        _apply(wanted, edit, lambda parent, last: {})
        for way in (_in_place, _as_dotted_key):
            with suppress(TOMLKitError, ValueError):
                candidate = way(edited, edit)
                if _pruned(tomllib.loads(candidate)) == _pruned(wanted):
                    edited = candidate
                    break
        else:
            raise ConfigError(
                f"{'.'.join(edit.path)} cannot be changed without rearranging the file. "
                "Change it by hand."
            )
    return edited.replace("\n", "\r\n") if crlf else edited


def _in_place(text: str, edit: Edit) -> str:
    document = tomlkit.parse(text)
    _apply(document, edit, _new_table)
    return _spaced(document.as_string(), text)


def _spaced(text: str, before: str) -> str:
    """tomlkit can leave no blank line above a header that it adds, or that follows a new table."""
    if f"\n{text}".count("\n[") <= f"\n{before}".count("\n["):
        return text
    old = set(pairwise(before.split("\n")))
    lines = []
    for above, line in pairwise(["", *text.split("\n")]):
        crowded = line.startswith("[") and above.strip()[:1] not in ("", "#")
        lines += ["", line] if crowded and (above, line) not in old else [line]
    return "\n".join(lines)


def _as_dotted_key(text: str, edit: Edit) -> str:
    """Among top-level dotted keys, tomlkit opens a table that swallows the lines after it."""
    lines = text.splitlines(keepends=True)
    first = next((n for n, line in enumerate(lines) if line.startswith(f"{edit.path[0]}.")), 0)
    key, value = tomlkit.key(edit.path), tomlkit.item(edit.value)
    lines.insert(first, f"{key.as_string()} = {value.as_string()}\n")
    return "".join(lines)


def _apply(table: Any, edit: Edit, new_table: Callable[[Any, bool], object]) -> None:
    *names, key = edit.path
    for depth, name in enumerate(names, 1):
        if name not in table:
            if edit.value is None:
                return
            table[name] = new_table(table, depth == len(names))
        table = table[name]
    if edit.value is None:
        table.pop(key, None)
    elif isinstance(edit.value, list) and key in table:
        _update_list(table[key], edit.value)
    else:
        table[key] = edit.value


def _new_table(parent: object, last: bool) -> object:
    if isinstance(parent, InlineTable):
        return tomlkit.inline_table()
    return tomlkit.table(is_super_table=not last)


def _update_list(current: list[str], wanted: list[str]) -> None:
    """In place, since its lines can have comments."""
    for index in reversed(range(len(current))):
        if current[index] not in wanted:
            del current[index]
    for name in wanted:
        if name not in current:
            current.append(name)


def _pruned(data: dict[str, Any]) -> dict[str, Any]:
    """Without the empty tables that mean nothing. An engine's does: it turns the engine on."""

    def prune(table: dict[str, Any]) -> dict[str, Any]:
        inner = {k: prune(v) if isinstance(v, dict) else v for k, v in table.items()}
        return {key: value for key, value in inner.items() if value != {}}

    return {**prune(data), "engines": data.get("engines", {})}
