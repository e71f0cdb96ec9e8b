import numpy as np
import pandas as pd
import pytest

from churn_bandit.errors import ChurnError
from churn_bandit.train.risk import fit_risk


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


def test_a_fit_knows_whether_it_counts_churn_that_no_treatment_aims_at():
    past = history(0)
    assert fit_risk(past.assign(retained=1 - past["churned"]), ["x"], seed=0).is_all_deliberate
    chose_to = past["churned"] * (past["x"] > 0)
    assert not fit_risk(past.assign(retained=1 - chose_to), ["x"], seed=0).is_all_deliberate


def test_a_history_in_which_nobody_churned_is_refused():
    with pytest.raises(ChurnError, match="0 churned"):
        fit_risk(history(0, rows=200).assign(churned=0), ["x"], seed=0)
