"""Turn plain data into structs, with errors that name the key and suggest the near one."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import TypeVar

import msgspec
from msgspec import inspect

from plait.protocol.errors import PlaitError

T = TypeVar("T")

_LOCATED = re.compile(r"(.*?)(?: - at `\$\.?(.*)`)?", re.DOTALL)


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an error message about an unknown word."""
    names = sorted(known)
    if near := get_close_matches(word.lower(), names, n=1):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from: {', '.join(names)}."


def convert(data: object, shape: type[T], error: type[PlaitError], where: str = "") -> T:
    """`where` is the dotted name of the table that holds the data."""
    for mistake in _unknown_words(data, inspect.type_info(shape), where):
        raise error(mistake)
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as invalid:
        located = _LOCATED.fullmatch(str(invalid))
        assert located
        problem = located[1].replace("`object`", "a table").replace(" | null", "")
        path = _join(where, located[2] or "")
        raise error(f"{path}: {problem}." if path else f"{problem}.") from None


def _unknown_words(data: object, shape: inspect.Type, path: str) -> Iterator[str]:
    match shape, data:
        case inspect.StructType(fields=fields), dict(table):
            known = {field.encode_name: field.type for field in fields}
            for key, value in table.items():
                if key in known:
                    yield from _unknown_words(value, known[key], _join(path, key))
                else:
                    yield f'Unknown key "{_join(path, key)}". {suggest(key, known)}'
        case inspect.LiteralType(values=values), str(word) if word not in values:
            yield f'{path} cannot be "{word[:40]}". {suggest(word, map(str, values))}'
        case inspect.UnionType(types=[only, inspect.NoneType()]), _:
            yield from _unknown_words(data, only, path)


def _join(path: str, key: str) -> str:
    return ".".join(filter(None, (path, key)))
