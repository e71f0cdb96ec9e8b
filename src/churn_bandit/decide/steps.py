"""What the Python model in models/decide calls."""

from functools import partial

import numpy as np
import pandas as pd

from churn_bandit.decide.assignment import assign
from churn_bandit.decide.learning import Programme
from churn_bandit.decide.offers import Posteriors
from churn_bandit.decide.plans import make_plan
from churn_bandit.decide.round import Round
from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Floats
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import (
    BOOLEAN,
    NUMBER,
    TEXT,
    Mapped,
    Relation,
    collect,
    log,
    step,
    summarise,
)

_NUMBERS = [
    *("lifetime_value", "window_revenue", "retention_if_untreated", "marginal_value_of_budget"),
    *("sampled_uplift", "expected_uplift", "expected_cost", "expected_net_value"),
    *("assignment_probability", "programme_probability", "control_probability"),
    *("control_rest_probability", "learning_cost", "learning_cost_as_control"),
    *("random_rank", "sampled_value", "surplus"),
]


def read_round(settings: Settings, treatments: pd.DataFrame, customers: pd.DataFrame) -> Round:
    """From rows of `churn_catalogue` and of `churn_prospects`."""

    def by_treatment(name: str) -> Floats:
        return customers[[f"{name}_{one}" for one in treatments["ordinal"]]].to_numpy(float)

    mean, sd, learnable_sd = map(by_treatment, ["uplift_mean", "uplift_sd", "learnable_sd"])
    untreated = np.outer(customers["retention_if_untreated"], np.ones(len(treatments)))
    if np.isnan([mean, untreated]).any():
        raise ChurnError("The posteriors are for other customers or treatments: rebuild them.")
    programme = Programme(
        settings.exploration_rate,
        settings.learning_share,
        settings.rounds_per_cooldown,
        is_first_round=not settings.earlier_rows,
        learnt_from=treatments["learnt_from"].to_numpy(float),
        awaiting_results=treatments["awaiting_results"].to_numpy(float),
    )
    return Round(
        customers,
        treatments,
        Posteriors(mean, sd, learnable_sd, untreated),
        by_treatment("is_eligible") > 0,
        settings.budget,
        programme,
        settings.seed,
        # Whom a withdrawn round reached depends on its draws, so the next issue needs new ones.
        str(settings.reference_date.date()) + "'" * (settings.issue_number - 1),
    )


@step(
    **dict.fromkeys(["customer_id", "treatment", "reason", "arm_probabilities"], TEXT),
    **dict.fromkeys(["is_holdout", "is_resting", "rests_as_control"], BOOLEAN),
    **dict.fromkeys(_NUMBERS, NUMBER),
)
def draw_assignments(
    settings: Settings, catalogue: Relation, prospects: Relation, sample: Relation
) -> Mapped:
    treatments = collect(catalogue, "treatment").query("is_assignable")
    is_pilot = treatments["scored_as"].isna().any()
    if treatments.empty:
        log.info("everyone is assigned control: churn_inputs.treatments lists no active treatment")
    else:
        _require_money(prospects, treatments)
    if is_pilot and settings.budget is None:
        raise ChurnError(
            "No campaign has a closed window yet, so this round is a randomised pilot, which "
            "needs a budget: set churn_budget."
        )
    if is_pilot:
        log.info("this round is a randomised pilot: no campaign has a closed window yet")
    read, unexcluded = partial(read_round, settings, treatments), "excluded_because is null"
    plan = make_plan(
        read(collect(sample, "customer_id")),
        lambda work: summarise(prospects.filter(unexcluded), lambda rows: work(read(rows))),
        is_pilot,
    )
    return Mapped(prospects, lambda rows: assign(read(rows), plan, settings.control_treatment))


def _require_money(prospects: Relation, catalogue: pd.DataFrame) -> None:
    def is_unknown(column: str) -> bool:
        return collect(prospects.select(column).filter(f"{column} is not null").limit(1)).empty

    if is_unknown("lifetime_value"):
        raise ChurnError(
            "Assigning treatments needs to know what a customer is worth: set churn_margin_rate "
            "(profit as a share of revenue, which a prepared table gives in window_revenue) or "
            "churn_default_value, or supply a lifetime_value column."
        )
    discounts = catalogue.loc[catalogue["discount_rate"] > 0, "treatment"]
    if len(discounts) and is_unknown("window_revenue"):
        raise ChurnError(
            f"The treatment '{discounts.iloc[0]}' has a discount_rate but no customer has revenue "
            "to discount: add a window_revenue column, or give its cost as cost_if_retained."
        )
