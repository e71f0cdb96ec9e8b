"""What a round is said to have earned, against planted truth."""

import numpy as np
import pandas as pd
import pytest

from tests.outcomes import played, results_of


def test_intervals_cover_the_truth_and_beat_the_holdout_alone():
    covered, widths, plain = [], [], []
    for seed in range(150):
        rows = played(seed, later_effect=0.3 * (seed % 2))
        result, truth = results_of(rows).iloc[0], rows["true_value"].sum()
        net = truth - rows["cost"].sum()
        covered.append(result["net_profit_lower"] < net < result["net_profit_upper"])
        assert result["extra_revenue"] == pytest.approx(
            result["value_saved"] / 2, rel=0.2, abs=8000
        )
        widths.append(result["net_profit_upper"] - result["net_profit_lower"])
        held = rows[rows["is_holdout"]].eval("lifetime_value * (retained - retained.mean())")
        plain.append(2 * 1.645 * len(rows) * held.sem())
    assert 0.85 < np.mean(covered) < 0.95
    assert np.mean(widths) < 0.6 * np.mean(plain)


def test_each_round_is_credited_with_its_own_effect_and_stays_still():
    first = played(0, 200_000, later_effect=0.3)
    second = played(1, 200_000, effect=0, date="2025-02-01")
    results = results_of(pd.concat([first, second], ignore_index=True))
    truth = first["true_value"].sum()
    assert results["value_saved"].tolist() == pytest.approx([truth, 0, truth], abs=0.15 * truth)
    pd.testing.assert_series_equal(results.iloc[0], results_of(first).iloc[0])
    treated = first[first["is_treated"]]
    assert results["cost"].iloc[0] == 1.5 * len(treated)
    promised = (0.2 * treated["lifetime_value"] - 2).sum()
    assert results["predicted_net_profit"].iloc[0] == pytest.approx(promised)


def test_a_pilot_has_no_forecast_and_nor_has_a_total_with_one():
    pilot = played(0).assign(is_pilot=True)
    results = results_of(pd.concat([pilot, played(1, date="2025-02-01")], ignore_index=True))
    for name in ("predicted_customers_saved", "predicted_net_profit"):
        assert results[name].notna().tolist() == [False, True, False]


def test_the_planned_total_is_what_it_would_be_without_the_pilot():
    planned = pd.concat([played(1, date=date) for date in ("2025-02-01", "2025-03-01")])
    pilot = played(1, effect=-0.3).assign(is_pilot=True)
    results, alone = results_of(pd.concat([pilot, planned])), results_of(planned).iloc[-1]
    assert results["is_pilot"].tolist()[:3] == [True, False, False]
    for name in ("net_profit", "net_profit_lower", "net_profit_upper"):
        assert results[f"planned_{name}"].iloc[-1] == pytest.approx(alone[name])
    assert results["net_profit_upper"].iloc[-1] < alone["net_profit_lower"]


def test_a_round_with_nobody_to_compare_says_so():
    [result] = results_of(played(0, rows=20)).to_dict("records")
    assert result["note"] == "too few comparable customers to tell"


def test_a_few_controls_who_all_stayed_do_not_prove_a_loss():
    harms = []
    for seed in range(100):
        rows = played(seed, 900, effect=0).assign(retention_if_untreated=0.95)
        rows["retained"] = 1.0 * (np.random.default_rng(seed).random(len(rows)) < 0.95)
        harms.append(results_of(rows)["customers_saved_upper"].iloc[0] < 0)
    assert np.mean(harms) < 0.08
