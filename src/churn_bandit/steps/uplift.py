"""churn_fit_uplift"""

import numpy as np
import pandas as pd

from churn_bandit.evaluation.effects import Scores, average_effects
from churn_bandit.steps.diagnostics import DIAGNOSTICS
from churn_bandit.steps.history import can_compare, read_history, to_decisions
from churn_bandit.steps.propensity import read_propensities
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
from churn_bandit.uplift import UpliftModel, fit_uplift


@step(
    customer_id=TEXT,
    reference_date=DATE,
    uplift_mean=NUMBER,
    uplift_sd=NUMBER,
    uplift_lower=NUMBER,
    uplift_upper=NUMBER,
    probability_positive=NUMBER,
    retention_if_untreated=NUMBER,
    has_overlap=BOOLEAN,
    effect=NUMBER,
    effect_lower=NUMBER,
    effect_upper=NUMBER,
    naive_difference=NUMBER,
    treated_decisions=INTEGER,
    control_decisions=INTEGER,
    overlap_share=NUMBER,
    term=TEXT,
    coefficient_mean=NUMBER,
    coefficient_sd=NUMBER,
    **DIAGNOSTICS,
)
def estimate_uplift(
    run: Relation, arms: Relation, history: Relation, propensities: Relation, candidates: Relation
) -> Parts:
    settings, past = Run.read(run), read_history(history)
    if not can_compare(past, settings):
        log.info("no past campaign has a closed window yet, so there is no uplift to estimate")
        return
    decisions = to_decisions(past, settings, read(arms)["treatment"])
    chances = read_propensities(propensities, decisions, settings)
    log.info("fitting uplift on %s past decisions", f"{len(past):,}")
    model = fit_uplift(decisions, chances, settings.seed)

    customers = read(candidates, ["customer_id"])
    yield "posteriors", model.predict(customers).join(customers[["customer_id", "reference_date"]])
    yield "coefficients", model.coefficients()
    yield "diagnostics", _diagnostics(model)
    scores = Scores.of(model.layer.evidence, model.out_of_fold.retention, chances.lower)
    yield "effects", average_effects(model.layer.evidence, scores)


def _diagnostics(model: UpliftModel) -> pd.DataFrame:
    convergence = model.layer.convergence
    rows: list[dict[str, object]] = [
        {"metric": "r_hat", "value": convergence.r_hat},
        {"metric": "ess", "value": convergence.effective_draws},
        {"metric": "divergences", "value": convergence.divergences},
        {"metric": "fitted_decisions", "value": len(model.decisions)},
    ]
    for arm, day in model.changes.items():
        treatment = model.decisions.treatments[arm - 1]
        date = np.datetime64(day, "D")
        note = f"the effect of {treatment} changed; only evidence from {date} on counts"
        log.info(note)
        rows.append({"metric": "effect_changed", "treatment": treatment, "value": 1, "note": note})
    return pd.DataFrame(rows).assign(stage="uplift")
