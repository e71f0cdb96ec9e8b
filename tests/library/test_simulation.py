import pandas as pd
import pytest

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
