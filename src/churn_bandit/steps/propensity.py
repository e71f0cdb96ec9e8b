"""churn_fit_propensity"""

import numpy as np
import pandas as pd

from churn_bandit.decisions import Decisions
from churn_bandit.evaluation.balance import propensity_diagnostics
from churn_bandit.propensity import Propensities, choose_bounds, estimate_propensities
from churn_bandit.steps.diagnostics import DIAGNOSTICS
from churn_bandit.steps.feature_checks import check_against_treatment
from churn_bandit.steps.history import read_history, to_decisions
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import (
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
    decision_id=INTEGER,
    customer_id=TEXT,
    reference_date=DATE,
    propensity=NUMBER,
    unbounded_propensity=NUMBER,
    propensity_source=TEXT,
    weight=NUMBER,
    **DIAGNOSTICS,
)
def weigh_decisions(run: Relation, history: Relation) -> Parts:
    settings, past = Run.read(run), read_history(history)
    if past.empty:
        return
    log.info("fitting propensities on %s past decisions", f"{len(past):,}")
    decisions = to_decisions(past, settings)
    propensities = estimate_propensities(
        decisions, settings.seed, settings.propensity_bounds, settings.propensity_method
    )
    # An issued round shows its logged probability untouched; sampling goes into the weight.
    is_issued = past["arm_probabilities"].notna()
    kept = (decisions.received * decisions.sampling_rate).sum(axis=1)
    yield (
        "weights",
        past.assign(
            decision_id=past.index,
            propensity=past["probability"].where(is_issued, propensities.bounded(decisions.arm)),
            unbounded_propensity=propensities.received,
            propensity_source=np.where(propensities.is_logged, "logged", "estimated"),
            weight=np.where(
                is_issued, 1 / past["probability"] / kept, propensities.weights(decisions.arm)
            ),
        ),
    )
    measured = propensity_diagnostics(decisions, propensities, settings.control_treatment)
    yield "diagnostics", measured.assign(stage="propensity")
    yield "diagnostics", check_against_treatment(decisions).assign(stage="features")
    for arm, name in enumerate([settings.control_treatment, *decisions.treatments]):
        yield (
            "arms",
            pd.DataFrame(
                {
                    "decision_id": past.index,
                    "treatment": name,
                    "propensity": propensities.by_arm[:, arm],
                }
            ),
        )


def read_propensities(relation: Relation, decisions: Decisions, run: Run) -> Propensities:
    """The inverse of `weigh_decisions`. An arm without history has propensity 0."""
    fitted = read(relation.filter("part <> 'diagnostics'"), ["decision_id"])
    weights = fitted[fitted["part"] == "weights"]
    by_arm = (
        fitted[fitted["part"] == "arms"]
        .pivot(index="decision_id", columns="treatment", values="propensity")
        .reindex(columns=[run.control_treatment, *decisions.treatments], fill_value=0.0)
    )
    return Propensities(
        by_arm.to_numpy(),
        weights["unbounded_propensity"].to_numpy(),
        (weights["propensity_source"] == "logged").to_numpy(),
        *choose_bounds(decisions, run.propensity_bounds),
        run.propensity_method,
    )
