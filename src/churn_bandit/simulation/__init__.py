"""Simulated businesses whose true treatment effects are known."""

from churn_bandit.simulation.marketplace import Marketplace, Simulated, simulate_marketplace

__all__ = ["Marketplace", "Simulated", "simulate_marketplace"]
