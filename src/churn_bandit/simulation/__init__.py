"""Simulated businesses whose true treatment effects are known."""

from churn_bandit.simulation.marketplace import Marketplace, Simulated, simulate_marketplace
from churn_bandit.simulation.telecom import SimulatedTelecom, simulate_telecom

__all__ = [
    "Marketplace",
    "Simulated",
    "SimulatedTelecom",
    "simulate_marketplace",
    "simulate_telecom",
]
