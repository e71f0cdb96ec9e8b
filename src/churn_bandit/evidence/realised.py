"""What issued rounds really earned: everyone outside the holdout, against the holdout."""

import numpy as np
import pandas as pd

from churn_bandit.stats import noise
from churn_bandit.stats.intervals import Clusters, interval

_MIN_GROUP = 20


def realised_results(outcomes: pd.DataFrame) -> pd.DataFrame:
    """One row per round, then their total. Takes the columns of `churn_round_outcomes`."""
    clusters = Clusters(noise.hash_ids(outcomes["customer_id"]))
    is_holdout = outcomes["is_holdout"].to_numpy(dtype=bool)
    is_known = outcomes["retained"].notna().to_numpy()
    stayed, value = outcomes[["retained", "lifetime_value"]].fillna(0).to_numpy(float).T
    rows, totals = (
        [],
        {"customers_saved": np.zeros(len(outcomes)), "net_profit": np.zeros(len(outcomes))},
    )

    for date, issued in outcomes.groupby("reference_date"):
        in_round = (outcomes["reference_date"] == date).to_numpy() & is_known
        programme, holdout = in_round & ~is_holdout, in_round & is_holdout
        if min(programme.sum(), holdout.sum()) < _MIN_GROUP:
            rows.append({"reference_date": date, "note": "too few holdout customers to tell"})
            continue
        cost = issued["expected_cost"].sum()
        row = {
            "reference_date": date,
            "customers_treated": issued["is_treated"].sum(),
            "retention": stayed[programme].mean(),
            "holdout_retention": stayed[holdout].mean(),
            "cost": cost,
            "predicted_customers_saved": issued["expected_uplift"].sum(),
            "predicted_net_profit": (issued["expected_uplift"] * issued["lifetime_value"]).sum()
            - cost,
        }
        # Those whose outcome is known stand for the rest, whose cost is counted too. Rounds that
        # open inside one window share the credit for it.
        scale = (~issued["is_holdout"]).sum() / issued["rounds_in_window"].iloc[0]
        for name, worth, spent in (
            ("customers_saved", np.ones_like(value), 0),
            ("net_profit", value, cost),
        ):
            # Centred, so that chance differences in value between the groups add no noise.
            gains = scale * worth * (stayed - stayed[in_round].mean())
            ours, theirs = gains[programme].mean(), gains[holdout].mean()
            influence = (
                programme * (gains - ours) / programme.sum()
                - holdout * (gains - theirs) / holdout.sum()
            )
            row |= interval(name, ours - theirs - spent, clusters.error(influence))
            totals[name] += influence
        rows.append(row)

    results = pd.DataFrame(rows)
    if "cost" not in results:
        return results.assign(is_total=False)
    summed = ["customers_treated", "cost", "predicted_customers_saved", "predicted_net_profit"]
    total = results[summed].sum().to_dict()
    for name, influence in totals.items():
        total |= interval(name, results[name].sum(), clusters.error(influence))
    return pd.concat([results.assign(is_total=False), pd.DataFrame([total]).assign(is_total=True)])
