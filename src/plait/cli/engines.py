"""`plait engines`."""

from argparse import Namespace
from collections.abc import Sequence

from plait.cli.output import Exit, console, print_json
from plait.cli.session import open_session, user_config
from plait.protocol.results import EngineStatus
from plait.protocol.wording import duration


async def run(args: Namespace) -> int:
    async with open_session(user_config(args)) as client:
        engines = await client.engines(check=args.check)
    if args.json:
        print_json(engines)
    else:
        _print(engines)
    return Exit.FAILED if any(map(_failed_check, engines)) else Exit.OK


def _failed_check(engine: EngineStatus) -> bool:
    return engine.check is not None and engine.check.status not in ("ok", "empty")


def _print(engines: Sequence[EngineStatus]) -> None:
    from rich.table import Table

    out = console()
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("Engine", "Abilities", "Cost", "Key", "State"):
        table.add_column(heading, overflow="fold")
    for engine in engines:
        name = engine.name if engine.kind == engine.name else f"{engine.name} ({engine.kind})"
        row = (name, ", ".join(engine.abilities), engine.cost, _key(engine), _state(engine))
        table.add_row(*row, style=None if engine.enabled else "dim")
    out.print(table)
    notes = {
        "Problems": [(e.name, _problem(e)) for e in engines if e.enabled and _problem(e)],
        "Terms": [(e.name, e.terms) for e in engines if e.terms],
    }
    for heading, entries in notes.items():
        if entries:
            out.print(f"\n{heading}", style="bold")
            grid = Table.grid(padding=(0, 2))
            for entry in entries:
                grid.add_row(*entry)
            out.print(grid)
    out.print("\nA table like [engines.NAME] in the configuration turns an engine on.", style="dim")


def _key(engine: EngineStatus) -> str:
    if engine.credential == "missing" and engine.key_env:
        return f"needs {engine.key_env[0]}"
    return "not needed" if engine.credential == "none" else engine.credential


def _state(engine: EngineStatus) -> str:
    if not engine.enabled:
        return "off"
    parts = ["on"]
    if check := engine.check:
        parts.append(
            "check failed" if _failed_check(engine) else f"ok in {check.elapsed_ms:.0f} ms"
        )
    if engine.cooldown_reason:
        parts.append(f"paused {duration(engine.cooldown_seconds)} ({engine.cooldown_reason})")
    if engine.used_today:
        parts.append(f"{engine.used_today} today")
    return ", ".join(parts)


def _problem(engine: EngineStatus) -> str:
    if engine.check and _failed_check(engine):
        return f"{engine.check.status.replace('_', ' ')}: {engine.check.detail}"
    return engine.problem
