"""`plait serve` and `plait mcp`."""

from argparse import Namespace
from functools import partial

from msgspec.structs import replace

from plait.actors.runtime import Runtime
from plait.cli.output import Exit
from plait.cli.session import config_path, state_dir, user_config
from plait.engines.extras import require_extra
from plait.server.live import LiveClient


async def run_serve(args: Namespace) -> int:
    modules = ("hypercorn", "prometheus_client", "starlette", "tomlkit", "trio_parallel")
    require_extra("server", "plait serve", *modules)
    from plait.server.daemon import serve

    given = {"host": args.host, "port": args.port, "mcp_browser": args.browser or None}
    settings = replace(
        user_config(args).server, **{k: v for k, v in given.items() if v is not None}
    )
    await serve(settings, config_path(args), partial(user_config, args), state_dir())
    return Exit.OK


async def run_mcp(args: Namespace) -> int:
    require_extra("mcp", "plait mcp", "mcp")
    from plait.server.mcp import serve_stdio

    build = partial(Runtime, state_dir=state_dir(), save_pages=False)
    await serve_stdio(
        LiveClient(config_path(args), partial(user_config, args), build), args.browser
    )
    return Exit.OK
