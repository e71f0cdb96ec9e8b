"""churn_fit_risk"""

import pandas as pd

from churn_bandit import noise
from churn_bandit.evaluation.drift import feature_drift
from churn_bandit.risk import fit_risk
from churn_bandit.steps.diagnostics import DIAGNOSTICS
from churn_bandit.steps.feature_checks import check_against_outcome
from churn_bandit.steps.history import read_history
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import (
    BOOLEAN,
    DATE,
    NUMBER,
    TEXT,
    Parts,
    Relation,
    feature_names,
    log,
    read_customers,
    step,
)

_DRIFT_ROWS = 20_000


@step(
    customer_id=TEXT,
    reference_date=DATE,
    churn_probability=NUMBER,
    feature=TEXT,
    stability_index=NUMBER,
    learner=TEXT,
    is_validated_out_of_time=BOOLEAN,
    **DIAGNOSTICS,
)
def score_risk(run: Relation, history: Relation, candidates: Relation) -> Parts:
    settings, past = Run.read(run), read_history(history)
    yield "diagnostics", check_against_outcome(past, settings).assign(stage="features")
    log.info("fitting churn risk on %s rows", f"{len(past):,}")
    model = fit_risk(past, feature_names(past), settings.seed)
    verdict = f"churn risk uses {model.learner}, " + (
        "the best of three out of time"
        if model.is_validated_out_of_time
        else "not validated out of time: too little history closed before the latest date"
    )
    log.info(verdict)

    sample = None
    for customers in read_customers(candidates):
        yield (
            "scores",
            customers.assign(
                churn_probability=model.predict(customers),
                learner=model.learner,
                is_validated_out_of_time=model.is_validated_out_of_time,
            ),
        )
        customers["luck"] = noise.uniform(noise.hash_ids(customers["customer_id"]), "drift")
        sample = pd.concat([sample, customers]).nsmallest(_DRIFT_ROWS, "luck")
    yield "drift", feature_drift(model.encoder, past, sample)
    grades = model.metrics.melt(["learner", "validation"], var_name="measure")
    yield (
        "diagnostics",
        grades.assign(
            stage="risk",
            metric=grades["measure"] + "_" + grades["validation"],
            subject=grades["learner"],
        ),
    )
    yield (
        "diagnostics",
        pd.DataFrame(
            {
                "stage": ["risk"],
                "metric": "is_validated_out_of_time",
                "subject": model.learner,
                "value": float(model.is_validated_out_of_time),
                "note": verdict,
            }
        ),
    )
