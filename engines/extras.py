"""Optional dependencies."""

from importlib.util import find_spec

from plait.protocol.errors import ConfigError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ConfigError(
            f"{purpose} needs the {extra} extra, plait[{extra}]. In a checkout of plait, run: "
            f'pip install ".[{extra}]"'
        )
