"""Small simulated inputs that several tests share."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from churn_bandit.simulation import simulate_marketplace
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift.model import fit_uplift
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

CATALOGUE = pd.DataFrame({"treatment": ["email", "call", "discount"], "cost": [0.5, 12, 6]})


@cache
def marketplace(customers=1500, months=16):
    return simulate_marketplace(customers, seed=3, months=months)


def log_inputs(**size):
    shop = marketplace(**size)
    return {
        "events": shop.events,
        "products": shop.products,
        "contacts": shop.contacts,
        "treatments": CATALOGUE,
    }


def campaign(rows=6000, seed=0, targeting=1.0, effect=0.12):
    """E-mail went to the risky, and helps only those with a positive `fit`."""
    rng = np.random.default_rng(seed)
    risk, fit = rng.normal(size=(2, rows))
    chance = expit(targeting * risk)
    is_treated = rng.random(rows) < chance
    untreated = 0.2 + 0.6 * expit(0.5 - 1.5 * risk)
    uplift = effect * 2 * expit(3 * fit) * 0.8
    return pd.DataFrame(
        {
            "customer_id": [f"c{index:05d}" for index in range(rows)],
            "risk": risk,
            "fit": fit,
            "region": rng.choice(["north", "south", "west"], rows),
            "treatment": np.where(is_treated, "email", "control"),
            "retained": (rng.random(rows) < untreated + is_treated * uplift).astype(int),
            "true_chance": chance,
            "true_untreated": untreated,
            "true_uplift": uplift,
        }
    )


FEATURES = ["risk", "fit", "region"]


def weigh(past, features=FEATURES, treatments=()):
    decisions = Decisions.from_frame(past, features, treatments)
    return WeightedDecisions.of(decisions, estimate_propensities(decisions, 0))


def fit(past, features=FEATURES, treatments=()):
    return fit_uplift(weigh(past, features, treatments), 0)
