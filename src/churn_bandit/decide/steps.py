"""What the Python model in models/decide calls."""

import numpy as np
import pandas as pd

from churn_bandit.decide.assignment import Round, assign
from churn_bandit.decide.offers import Posteriors, eligibility_matrix
from churn_bandit.errors import ChurnError
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import Frames, Relation, collect, log, step


@step()
def draw_assignments(
    settings: Settings,
    catalogue: Relation,
    audience: Relation,
    eligibility: Relation,
    scores: Relation,
    posteriors: Relation,
) -> Frames:
    customers = collect(audience, "customer_id")
    treatments = collect(catalogue, "treatment").query("is_assignable")
    estimates = collect(
        posteriors.select(
            "customer_id", "treatment", "uplift_mean", "uplift_sd", "retention_if_untreated"
        )
    )
    if treatments.empty:
        log.info("everyone is assigned control: churn_inputs.treatments lists no active treatment")
        customers["excluded_because"] = "no treatments"
    else:
        _require_money(customers, treatments)

    is_pilot = estimates.empty and not treatments.empty
    if is_pilot and settings.budget is None:
        raise ChurnError(
            "No campaign has a closed window yet, so this round is a randomised pilot, which "
            "needs a budget: set churn_budget."
        )
    if is_pilot:
        log.info("this round is a randomised pilot: no campaign has a closed window yet")
    if estimates.empty:
        risk = collect(scores).set_index("customer_id").loc[customers["customer_id"]]
        unknown = np.zeros((len(customers), len(treatments)))
        believed = Posteriors(unknown, unknown, 1 - risk[["churn_probability"]].to_numpy())
    else:
        believed = Posteriors.of(estimates, customers["customer_id"], treatments["treatment"])

    this_round = Round(
        reference_date=str(settings.reference_date.date()),
        seed=settings.seed,
        budget=settings.budget,
        exploration_rate=settings.exploration_rate,
        control=settings.control_treatment,
        is_pilot=is_pilot,
        issue_number=settings.issue_number,
    )
    is_eligible = eligibility_matrix(collect(eligibility), customers["customer_id"], treatments)
    assigned = assign(customers, treatments, believed, is_eligible, this_round)
    yield assigned.drop(columns=["excluded_because", "reference_date"])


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
