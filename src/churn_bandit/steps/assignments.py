"""churn_fit_assignments"""

import numpy as np
import pandas as pd

from churn_bandit.errors import ChurnError
from churn_bandit.policy.assignment import Beliefs, Rules, assign, eligibility_matrix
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
    is_resting=BOOLEAN,
    control_rest_probability=NUMBER,
    lifetime_value=NUMBER,
    window_revenue=NUMBER,
    marginal_value_of_budget=NUMBER,
    settings=TEXT,
    is_holdout=BOOLEAN,
    issue_number=INTEGER,
)
def assign_treatments(
    run: Relation,
    treatments: Relation,
    audience: Relation,
    eligibility: Relation,
    scores: Relation,
    posteriors: Relation,
) -> Parts:
    settings, customers = Run.read(run), read(audience, ["customer_id"])
    catalogue = read(treatments, ["treatment"])
    estimates = read(
        posteriors.select(
            "customer_id", "treatment", "uplift_mean", "uplift_sd", "retention_if_untreated"
        )
    )
    if catalogue.empty:
        log.info("everyone is assigned control: churn_inputs.treatments lists no active treatment")
        customers["excluded_because"] = "no treatments"
    else:
        _require_money(customers, catalogue)

    is_pilot = estimates.empty and not catalogue.empty
    if is_pilot and settings.budget is None:
        raise ChurnError(
            "No campaign has a closed window yet, so this round is a randomised pilot, which "
            "needs a budget: set churn_budget."
        )
    if is_pilot:
        log.info("this round is a randomised pilot: no campaign has a closed window yet")
    if estimates.empty:
        stays = 1 - read(scores, ["customer_id"])[["churn_probability"]].to_numpy()
        unknown = np.zeros((len(customers), len(catalogue)))
        beliefs = Beliefs(unknown, unknown, stays)
    else:
        beliefs = Beliefs.of(estimates, customers["customer_id"], catalogue["treatment"])

    rules = Rules(
        reference_date=str(settings.reference_date.date()),
        seed=settings.seed,
        budget=settings.budget,
        exploration_rate=settings.exploration_rate,
        control=settings.control_treatment,
        is_pilot=is_pilot,
        issue_number=int(customers["issue_number"].iloc[0]),
    )
    is_eligible = eligibility_matrix(
        read(eligibility), customers["customer_id"], catalogue["treatment"]
    )
    assigned = assign(customers, catalogue, beliefs, is_eligible, rules)
    known = customers[
        ["reference_date", "issue_number", "is_holdout", "lifetime_value", "window_revenue"]
    ]
    yield (
        "assignments",
        assigned.join(known).assign(settings=pd.Categorical([settings.settings] * len(known))),
    )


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
