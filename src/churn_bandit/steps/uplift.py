"""churn_fit_uplift"""

import numpy as np
import pandas as pd

from churn_bandit.evaluation.drivers import Segments, drivers
from churn_bandit.evaluation.effects import Scores, average_effects
from churn_bandit.evaluation.gain_curves import gain_curve
from churn_bandit.evaluation.held_out import HeldOut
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
    intervals,
    log,
    read,
    read_customers,
    step,
)
from churn_bandit.uplift import UpliftModel, fit_uplift

_NUMBERS = [
    *("uplift_mean", "uplift_sd", "uplift_lower", "uplift_upper", "probability_positive"),
    *("retention_if_untreated", "coefficient_mean", "coefficient_sd", "naive_difference"),
    *("overlap_share", "observed_retention", "population_weight", "past_chance"),
    *("targeted_share", "random_gain", "predicted_uplift", "importance", "customer_share"),
    *("lifetime_value", "window_revenue"),
]


@step(
    **dict.fromkeys(["customer_id", "term", "ranking", "feature", "high_side", "segment"], TEXT),
    **dict.fromkeys(["decision_id", "decile", "treated_decisions", "control_decisions"], INTEGER),
    **dict.fromkeys(["has_overlap", "is_measured"], BOOLEAN),
    **dict.fromkeys(_NUMBERS, NUMBER),
    **intervals("effect", "effect_gap", "gain", "auuc", "observed_uplift"),
    reference_date=DATE,
    **DIAGNOSTICS,
)
def estimate_uplift(
    run: Relation, arms: Relation, history: Relation, propensities: Relation, candidates: Relation
) -> Parts:
    settings, past = Run.read(run), read_history(history)
    if not can_compare(past, settings):
        log.info("too few past decisions have a closed window, so there is no uplift to estimate")
        return
    decisions = to_decisions(past, settings, read(arms)["treatment"])
    chances = read_propensities(propensities, decisions, settings)
    log.info("fitting uplift on %s past decisions", f"{len(past):,}")
    model = fit_uplift(decisions, chances, settings.seed)
    yield "coefficients", model.coefficients()
    yield "diagnostics", _diagnostics(model)

    log.info("grading the fit on rows that it has not seen")
    scores = Scores.of(model.layer.evidence, model.out_of_fold.retention, chances.lower)
    yield "effects", average_effects(model.layer.evidence, scores)
    held_out, segments = (
        HeldOut.of(model, scores, settings.seed),
        Segments.fit(model, settings.seed),
    )
    for arm, treatment in enumerate(decisions.treatments, start=1):
        known = past[["customer_id", "lifetime_value", "window_revenue"]]
        own = held_out.to_frame(arm - 1).join(known)
        yield "held_out", own.assign(decision_id=own.index, treatment=treatment)
        for part, frame in _evidence(model, held_out, segments, arm):
            yield part, frame.assign(treatment=treatment)

    log.info("scoring customers")
    for customers in read_customers(candidates):
        matrix = decisions.encoder.transform(customers)
        named = [segments.of(matrix, arm) for arm in range(1, decisions.arms)]
        posteriors = model.predict_encoded(matrix).assign(segment=np.concatenate(named))
        yield "posteriors", posteriors.join(customers[["customer_id", "reference_date"]])


def _evidence(model: UpliftModel, held_out: HeldOut, segments: Segments, arm: int) -> Parts:
    decisions, own = model.decisions, held_out.to_frame(arm - 1)
    yield "drivers", drivers(decisions, held_out, arm)
    yield "segments", segments.effects(decisions, held_out, arm)
    rows = own["is_measured"].to_numpy()
    side = np.select([decisions.arm == 0, decisions.arm == arm], [0, 1], 2)[rows]
    predicted, observed = own.loc[rows, ["uplift_mean", "observed_uplift"]].to_numpy().T
    risk = 1 - own.loc[rows, "retention_if_untreated"].to_numpy()
    for ranking, score in (("uplift", predicted), ("churn risk", risk)):
        curve = gain_curve(score, observed, predicted, side, decisions.customer[rows])
        yield "gain_curves", curve.assign(ranking=ranking)


def _diagnostics(model: UpliftModel) -> pd.DataFrame:
    convergence = model.layer.convergence
    rows: list[dict[str, object]] = [
        {"metric": "r_hat", "value": convergence.r_hat},
        {"metric": "ess", "value": convergence.effective_draws},
        {"metric": "divergences", "value": convergence.divergences},
        {"metric": "fitted_decisions", "value": len(model.decisions)},
        *(
            {"metric": "share_fitted", "treatment": treatment, "value": rate}
            for treatment, rate in zip(
                model.decisions.treatments, model.decisions.arm_sampling_rate[1:], strict=True
            )
        ),
    ]
    for arm, day in model.changes.items():
        treatment = model.decisions.treatments[arm - 1]
        date = np.datetime64(day, "D")
        note = f"the effect of {treatment} changed; only evidence from {date} on counts"
        log.info(note)
        rows.append({"metric": "effect_changed", "treatment": treatment, "value": 1, "note": note})
    return pd.DataFrame(rows).assign(stage="uplift")
