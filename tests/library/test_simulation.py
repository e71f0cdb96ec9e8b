import copy

import numpy as np
import pandas as pd
import pytest

from benchmarks.loop.businesses import (
    DAILY_DISCOUNT,
    DELIVERED,
    HORIZON_DAYS,
    UNHAPPY,
    Shop,
    Subscriptions,
)
from churn_bandit.simulation import Marketplace


@pytest.mark.parametrize("treatment", [None, "call"])
def test_the_stated_truth_is_what_then_happens(treatment):
    shop = Marketplace(30_000, seed=0, arrival_months=3)
    for _ in range(5):
        shop.play_month()
    truth, today = shop.truth().query("treatment == 'call'"), shop.today
    if treatment:
        shop.contact(truth["customer_id"], pd.Series(treatment, truth.index))
    for _ in range(4):
        shop.play_month()
    events = shop.tables().events
    buyers = events.loc[(events["event_at"] >= today) & (events["quantity"] > 0), "customer_id"]
    expected = truth["true_retention_if_untreated"] + bool(treatment) * truth["true_uplift"]
    gap = (truth["customer_id"].isin(buyers) - expected).groupby(truth["customer_type"]).mean()
    assert gap.abs().max() < 0.02


@pytest.mark.parametrize("business", [Subscriptions, Shop])
def test_the_loop_benchmarks_true_profit_is_what_its_customers_then_bring(business):
    """Against three years played out, with and without calling the unhappy."""
    world = business(0, 6000, has_history=False)
    profit, cost = world.true_profit_and_cost()
    called = world.ids[world.is_here & (world.state == UNHAPPY)]

    def margin(is_called, seed):
        played, total = copy.deepcopy(world), 0
        played.rng = np.random.default_rng(seed)
        if is_called:
            played.contact(pd.Series("call", called))
        for day in range(HORIZON_DAYS):
            revenue = np.choose(
                played.state, [*np.broadcast_to(played.revenue(played.day), (2, 6000)), 0]
            )
            total += DAILY_DISCOUNT**day * revenue[world.ids.get_indexer(called)].sum()
            played.advance(played.today + pd.Timedelta(days=1))
        return world.margin_rate * total

    gained = np.mean([margin(True, seed) - margin(False, seed) for seed in range(2)])
    assert gained == pytest.approx((profit + DELIVERED * cost).loc[called, "call"].sum(), rel=0.2)
