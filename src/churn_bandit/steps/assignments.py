"""churn_fit_assignments"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.errors import ChurnError
from churn_bandit.policy.assignment import Beliefs, Rules, assign
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import (
    BOOLEAN,
    DATE,
    INTEGER,
    NUMBER,
    TEXT,
    Parts,
    Relation,
    log,
    read,
    step,
)


@step(
    customer_id=TEXT,
    reference_date=DATE,
    treatment=TEXT,
    reason=TEXT,
    priority=INTEGER,
    sampled_uplift=NUMBER,
    expected_uplift=NUMBER,
    expected_cost=NUMBER,
    expected_net_value=NUMBER,
    assignment_probability=NUMBER,
    arm_probabilities=TEXT,
    budget_price=NUMBER,
    is_holdout=BOOLEAN,
)
def assign_treatments(
    run: Relation, arms: Relation, audience: Relation, posteriors: Relation
) -> Parts:
    settings, customers = Run.read(run), read(audience, ["customer_id"])
    catalogue = read(arms, ["treatment"]).query("is_assignable")
    estimates = read(posteriors)
    if catalogue.empty:
        log.info("everyone is assigned control: churn_inputs.treatments lists no active treatment")
        customers["excluded_because"] = "no treatments"
    elif estimates.empty:
        log.info("everyone is assigned control: there is no campaign history to learn from")
        customers["excluded_because"] = "no history"
    else:
        _require_money(customers, catalogue)

    def matrix(column: str) -> NDArray[np.float64]:
        wide = estimates.pivot(index="customer_id", columns="treatment", values=column)
        wide = wide.reindex(index=customers["customer_id"], columns=catalogue["treatment"])
        return np.asarray(wide.fillna(0).to_numpy(dtype=float))

    beliefs = Beliefs(matrix("uplift_mean"), matrix("uplift_sd"), matrix("retention_if_untreated"))
    rules = Rules(
        reference_date=str(settings.reference_date.date()),
        seed=settings.seed,
        budget=settings.budget,
        exploration_rate=settings.exploration_rate,
        control=settings.control_treatment,
    )
    is_eligible = np.ones(beliefs.mean.shape, dtype=bool)
    assigned = assign(customers, catalogue, beliefs, is_eligible, rules)
    yield "assignments", assigned.join(customers[["reference_date", "is_holdout"]])


def _require_money(customers: pd.DataFrame, catalogue: pd.DataFrame) -> None:
    if customers["lifetime_value"].isna().all():
        raise ChurnError(
            "Assigning treatments needs to know what a customer is worth: set churn_margin_rate "
            "(profit as a share of revenue, which a prepared table gives in window_revenue) or "
            "churn_default_value, or supply a lifetime_value column."
        )
    discounts = catalogue.loc[catalogue["discount_rate"] > 0, "treatment"]
    if len(discounts) and customers["window_revenue"].isna().all():
        raise ChurnError(
            f"The treatment '{discounts.iloc[0]}' has a discount_rate but no customer has revenue "
            "to discount: add a window_revenue column, or give its cost as cost_if_retained."
        )
