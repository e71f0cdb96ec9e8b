"""What the Python model in models/decide calls."""

import numpy as np
import pandas as pd

from churn_bandit.decide.assignment import Round, assign
from churn_bandit.decide.learning import Programme
from churn_bandit.decide.offers import Posteriors, by_treatment, eligibility_matrix
from churn_bandit.errors import ChurnError
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import Frames, Relation, collect, log, step


def read_estimates(posteriors: Relation) -> pd.DataFrame:
    return collect(
        posteriors.select("customer_id", "treatment", "treated_decisions", *Posteriors.COLUMNS)
    )


def read_round(
    settings: Settings,
    customers: pd.DataFrame,
    treatments: pd.DataFrame,
    eligibility: Relation,
    estimates: pd.DataFrame,
) -> Round:
    ids, names = customers["customer_id"], treatments["treatment"]
    programme = Programme(
        settings.exploration_rate,
        settings.learning_share,
        settings.rounds_per_cooldown,
        is_first_round=not settings.earlier_rows,
        learnt_from=by_treatment(estimates, "treated_decisions", ids[:1], names)[0],
        awaiting_results=treatments["awaiting_results"].to_numpy(float),
    )
    is_eligible = eligibility_matrix(collect(eligibility), ids, treatments)
    # A discount on unknown revenue has no cost to hold to the budget.
    is_eligible &= ~np.outer(customers["window_revenue"].isna(), treatments["discount_rate"] > 0)
    return Round(
        customers,
        treatments,
        Posteriors.of(estimates, ids, names),
        is_eligible,
        settings.budget,
        programme,
    )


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
    estimates = read_estimates(posteriors)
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
        risk = collect(scores.select("customer_id", "churn_probability"))
        estimates = risk.merge(treatments[["treatment"]], how="cross").eval(
            "retention_if_untreated = 1 - churn_probability"
        )
        estimates = estimates.assign(
            uplift_mean=0, uplift_sd=0, learnable_sd=0, treated_decisions=0
        )

    # Whom a withdrawn round reached depends on its draws, so the next issue needs new ones.
    issue = str(settings.reference_date.date()) + "'" * (settings.issue_number - 1)
    this_round = read_round(settings, customers, treatments, eligibility, estimates)
    assigned = assign(this_round, settings.seed, issue, settings.control_treatment, is_pilot)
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
