import numpy as np
import pandas as pd
import pytest

from churn_bandit.errors import ChurnError
from churn_bandit.score.value import lifetime_multiple, lifetime_values
from churn_bandit.train.risk import fit_risk
from churn_bandit.warehouse.settings import Settings


def history(contact_rate, rows=20_000):
    """On day 60 the still silent may be contacted, which saves every one of them."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    risk = np.where(np.abs(x) > 1, 0.6, 0.15)
    churns = rng.random(rows) < risk
    bought = np.where(churns, 120, rng.integers(0, 80, rows))
    is_contacted = (bought >= 60) & (rng.random(rows) < contact_rate)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3, rows) * 120, "D")
    return pd.DataFrame(
        {
            "customer_id": np.arange(rows),
            "reference_date": dates,
            "window_end": dates + pd.Timedelta(days=120),
            "x": x,
            "risk": risk,
            "churned": (churns & ~is_contacted).astype(int),
            "days_to_contact": np.where(is_contacted, 60, np.nan),
            "days_to_outcome": np.where(is_contacted, 61, bought),
        }
    )


def test_risk_is_what_would_happen_without_contact():
    past = history(contact_rate=0.6)
    assert past.loc[past["days_to_contact"].isna(), "churned"].mean() < past["risk"].mean() - 0.08
    model = fit_risk(past, ["x"], seed=0)
    assert model.is_validated_out_of_time
    assert model.learner != "logistic_regression"
    assert np.abs(model.predict(past) - past["risk"]).mean() < 0.03


def test_a_history_in_which_nobody_churned_is_refused():
    with pytest.raises(ChurnError, match="0 churned"):
        fit_risk(history(0, rows=200).assign(churned=0), ["x"], seed=0)


def test_lifetime_value_is_a_discounted_sum_over_three_years():
    assert lifetime_multiple(0.55, 1, 0.1) == pytest.approx(1 + 0.5 + 0.25)
    assert lifetime_multiple(1, 1 / 3, 0) == 9
    customers = pd.DataFrame(
        {"lifetime_value": [7, None, None], "window_revenue": [100, 100, None]}
    )
    settings = Settings(window_years=1, annual_discount=0, margin_rate=0.2, default_value=5)
    assert lifetime_values(customers, 1, settings)["lifetime_value"].tolist() == [7, 60, 5]
    settings.margin_rate = settings.default_value = None
    values = lifetime_values(customers, 1, settings)["lifetime_value"]
    assert values.isna().tolist() == [False, True, True]
