"""The client as the commands open it: with the user's settings and saved state."""

import os
from argparse import Namespace
from contextlib import AbstractAsyncContextManager

from msgspec.structs import replace
from platformdirs import user_config_path, user_state_path

from plait.client import Client, open_client
from plait.protocol.addresses import EVERY_NETWORK
from plait.protocol.config import Config
from plait.settings import load_config


def user_config(args: Namespace) -> Config:
    usual = user_config_path("plait", appauthor=False) / "config.toml"
    path = args.config or os.environ.get("PLAIT_CONFIG") or (usual if usual.exists() else None)
    config = load_config(path)
    if args.allow_private:
        return replace(config, network=replace(config.network, allow=EVERY_NETWORK))
    return config


def open_session(config: Config) -> AbstractAsyncContextManager[Client]:
    state_dir = os.environ.get("PLAIT_STATE_DIR") or user_state_path("plait", appauthor=False)
    return open_client(config, state_dir=state_dir)
