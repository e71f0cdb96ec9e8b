"""Monthly rounds through real dbt runs, from a cold start to a learnt effect."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from churn_bandit.report.page import render
from tests.harness import assert_same

CUSTOMERS, SAVED = 8000, 0.6
MONTHS = pd.date_range("2024-01-01", periods=20, freq="MS")
FIRST_ROUND, SKIPPED_ROUND = 9, 11


def test_rounds_recover_the_true_effect_despite_late_and_selective_delivery(project):
    """Customers lapse for good unless called. Calls come three weeks late, and never reach half."""
    rng = np.random.default_rng(0)
    is_buying = np.ones(CUSTOMERS, dtype=bool)
    events, true_effects, if_called = [], [], {}
    calls = [pd.DataFrame({"customer_id": [-1], "contacted_at": MONTHS[0]})]
    project.load(treatments=pd.DataFrame({"treatment": ["call"], "cost": [1]}))

    def load():
        project.load(events=pd.concat(events), contacts=pd.concat(calls).assign(treatment="call"))

    for month, first in enumerate(MONTHS[:17]):
        if FIRST_ROUND <= month < FIRST_ROUND + 4:
            load()
            settings = {"reference_date": str(first.date()), "budget": 500, "default_value": 50}
            project.run("+churn_issued_assignments", issue=True, **settings)
            issued = project.table("churn_issued_assignments").query("treatment == 'call'")
            assert set(issued["reason"]) == {"pilot"}
            listed = issued["customer_id"].astype(int).to_numpy()
            if month != SKIPPED_ROUND:
                is_reached = rng.random(len(listed)) < np.where(is_buying[listed], 0.9, 0.5)
                true_effects += list(is_reached * ~is_buying[listed] * SAVED)
                if_called[first] = 0.5 * ~is_buying * SAVED
                reached = listed[is_reached]
                calls.append(
                    pd.DataFrame(
                        {"customer_id": reached, "contacted_at": first + pd.Timedelta(days=21)}
                    )
                )
                is_buying[reached[rng.random(len(reached)) < SAVED]] = True
        buyers = np.flatnonzero(is_buying)
        events.append(
            pd.DataFrame(
                {"customer_id": buyers, "event_at": first + pd.offsets.MonthEnd(), "amount": 40}
            )
        )
        is_buying &= rng.random(CUSTOMERS) > (0.15 if month >= 6 else 0.02)

    load()
    project.run(
        "+churn_round_results +churn_provisional_results +churn_contact_usage",
        reference_date="2025-02-01",
    )
    usage = project.working("churn_contact_usage").query("contact_date > @MONTHS[0]")
    is_open = usage["contact_date"] > MONTHS[FIRST_ROUND + 1]
    assert set(usage.loc[is_open, "not_used_because"]) == {"window still open"}
    assert usage.loc[~is_open, "not_used_because"].isna().sum() == len(calls[1])
    first = project.table("churn_round_results").query("not is_total")
    assert first["predicted_net_profit"].isna().tolist() == [True]
    so_far = project.table("churn_provisional_results")
    assert so_far["days_observed"].tolist() == [92, 31]
    assert (so_far["customers_saved_lower"] > 0).all()

    calls[-1]["cost"] = 3
    load()
    project.run(default_value=50)
    delivery = project.table("churn_round_delivery")
    assert delivery["is_carried_out"].tolist() == [True, True, False, True]
    assert delivery.query("is_carried_out")["delivered"].tolist() == list(map(len, calls[1:]))

    weights = project.table("churn_propensity_weights").merge(project.table("churn_assignment_log"))
    assert len(weights) == len(project.table("churn_propensity_weights"))
    assert set(weights["reference_date"]) == {MONTHS[9], MONTHS[10], MONTHS[12]}
    assert set(weights["propensity_source"]) == {"logged"}
    assert weights["propensity"].equals(weights["assignment_probability"])
    assert not weights["is_holdout"].any()
    effect = project.table("churn_treatment_effects").iloc[0]
    decided = zip(weights["reference_date"], weights["customer_id"].astype(int), strict=True)
    truth = np.mean([if_called[date][customer] for date, customer in decided])
    assert truth > 0.08
    assert effect["effect"] == pytest.approx(truth, abs=0.02)

    holdout = project.working("churn_round_outcomes").query("is_holdout")
    holdout = holdout.query("reference_date == @MONTHS[10]")
    foreseen = special.logit(holdout["retention_if_untreated"])
    season = optimize.brentq(
        lambda shift: (special.expit(foreseen + shift) - holdout["retained"]).sum(), -9, 9
    )
    learnt = project.working("churn_uplift_training").query("reference_date == @MONTHS[10]")
    assert learnt["season"].to_numpy() == pytest.approx(season, abs=0.03)
    assert learnt["foreseen_retention"].notna().all()

    results = project.table("churn_round_results").query("not is_total")
    assert_same(results.head(1), first, check_exact=True)
    delivered = delivery.query("is_carried_out")["delivered"]
    assert results["cost"].tolist() == (delivered * [1, 1, 3]).tolist()
    assert project.table("churn_provisional_results").empty
    total = project.table("churn_round_results").query("is_total").iloc[0]
    assert 1400 < total["customers_treated"] == len(true_effects) <= 3 * 500
    assert total["customers_saved_lower"] < sum(true_effects) < total["customers_saved_upper"]
    assert 40 < total["extra_revenue"] / total["customers_saved"] < 4 * 40
    assert all(len(answer) for answer in project.documented_queries())
    page = render(project.report_tables())
    assert f"<b>{total['net_profit']:,.0f}</b> after costs, measured in 3 closed rounds" in page
    assert "All of it is from pilots" in page
