"""Drive a client or a daemon with traffic, and report how it held up."""

from plait.load.plan import Load, Traffic
from plait.load.report import Report, Thresholds
from plait.load.runs import load_client, load_daemon, load_on_mock_clock, load_simulated

__all__ = [
    "Load",
    "Report",
    "Thresholds",
    "Traffic",
    "load_client",
    "load_daemon",
    "load_on_mock_clock",
    "load_simulated",
]
