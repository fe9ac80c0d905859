"""Simulated providers and pages, on loopback sockets or in process."""

from plait.sim.in_process import open_simulated_client
from plait.sim.process import run_in_subprocess
from plait.sim.scenario import Scenario, load_scenario
from plait.sim.server import listen
from plait.sim.simulator import Simulator

__all__ = [
    "Scenario",
    "Simulator",
    "listen",
    "load_scenario",
    "open_simulated_client",
    "run_in_subprocess",
]
