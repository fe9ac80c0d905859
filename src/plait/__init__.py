"""plait: the web for programs and AI agents."""

from pathlib import Path as _Path

# In a checkout without symbolic links (Windows), the top-level folders are found through this.
if not (_Path(__file__).parent / "protocol").is_dir():
    __path__.append(str(_Path(__file__).parents[2]))

from plait import organize
from plait.client import Client, open_client
from plait.engines.wire import VERSION as __version__
from plait.protocol.config import (
    CacheConfig,
    Config,
    CustomPreset,
    EngineConfig,
    FetchConfig,
    LimitsConfig,
    NetworkConfig,
    ResearchConfig,
    SearchConfig,
)
from plait.protocol.document import Document
from plait.protocol.errors import (
    Aborted,
    BlockedURL,
    ConfigError,
    FetchTimeout,
    FetchTooLarge,
    InternalError,
    InvalidRequest,
    InvalidURL,
    Overloaded,
    PlaitError,
    ProviderError,
    UnsupportedContentType,
)
from plait.protocol.merged import Merged
from plait.protocol.results import EngineStatus, Hit, Outcome, Page, Plan, Research, SearchResult
from plait.protocol.statistics import Statistics
from plait.settings import load_config

__all__ = [
    "Aborted",
    "BlockedURL",
    "CacheConfig",
    "Client",
    "Config",
    "ConfigError",
    "CustomPreset",
    "Document",
    "EngineConfig",
    "EngineStatus",
    "FetchConfig",
    "FetchTimeout",
    "FetchTooLarge",
    "Hit",
    "InternalError",
    "InvalidRequest",
    "InvalidURL",
    "LimitsConfig",
    "Merged",
    "NetworkConfig",
    "Outcome",
    "Overloaded",
    "Page",
    "PlaitError",
    "Plan",
    "ProviderError",
    "Research",
    "ResearchConfig",
    "SearchConfig",
    "SearchResult",
    "Statistics",
    "UnsupportedContentType",
    "__version__",
    "load_config",
    "open_client",
    "organize",
]
