"""churn_fit_policy_values"""

import pandas as pd

from churn_bandit import noise
from churn_bandit.evaluation.held_out import HeldOut
from churn_bandit.evaluation.policy_values import Replay, policy_values
from churn_bandit.policy.assignment import eligibility_matrix, limits_of
from churn_bandit.policy.economics import Economics
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import NUMBER, TEXT, Parts, Relation, intervals, read, step


@step(
    policy=TEXT,
    budget_multiple=NUMBER,
    budget=NUMBER,
    customers_treated=NUMBER,
    cost=NUMBER,
    measured_share=NUMBER,
    **intervals("customers_saved", "net_profit", "our_gain"),
)
def value_policies(
    run: Relation, arms: Relation, audience: Relation, eligibility: Relation, held_out: Relation
) -> Parts:
    settings, predictions = Run.read(run), read(held_out, ["decision_id"])
    catalogue = read(arms, ["treatment"]).query("not is_control")
    customers = read(audience, ["customer_id"])
    is_open = customers["excluded_because"].isna()
    if predictions.empty or not catalogue["is_assignable"].any() or not is_open.any():
        return
    frames = [predictions[predictions["treatment"] == name] for name in catalogue["treatment"]]
    past = frames[0]
    money = _past_values(past, customers)
    is_eligible = eligibility_matrix(read(eligibility), past["customer_id"], catalogue["treatment"])
    replay = Replay(
        held_out=HeldOut.from_frames(frames),
        economics=Economics.of(money, catalogue),
        is_allowed=is_eligible & catalogue["is_assignable"].to_numpy(dtype=bool),
        capacity=limits_of(catalogue, None).capacity,
        customers=noise.hash_ids(past["customer_id"]),
        round_size=int(is_open.sum()),
        exploration_rate=settings.exploration_rate,
        seed=settings.seed,
    )
    yield "policy_values", policy_values(replay, settings.budget)


def _past_values(past: pd.DataFrame, today: pd.DataFrame) -> pd.DataFrame:
    """Each decision's value as it stood then. Today's figure would give away who stayed."""
    typical = today[["lifetime_value", "window_revenue"]].mean()
    value = past["lifetime_value"]
    if (today["value_source"] == "margin").mean() > 0.5:
        per_revenue = (today["lifetime_value"] / today["window_revenue"]).median()
        value = value.fillna(per_revenue * past["window_revenue"])
    return past[typical.index].assign(lifetime_value=value).fillna(typical)
