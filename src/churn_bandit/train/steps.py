"""What the Python models in models/train call."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from churn_bandit.stats.encoding import feature_names
from churn_bandit.stats.labels import Labels
from churn_bandit.train import storage
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.logged import check_logged
from churn_bandit.train.persistence import measure_persistence, unmeasured
from churn_bandit.train.propensity import Propensities, choose_bounds, estimate_propensities
from churn_bandit.train.risk import fit_risk
from churn_bandit.train.uplift.model import fit_uplift
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from churn_bandit.train.value import by_window, fit_value
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import (
    BOOLEAN,
    DATE,
    ID,
    INTEGER,
    NUMBER,
    TEXT,
    Frames,
    Relation,
    collect,
    intervals,
    log,
    step,
)

_MIN_OUTCOMES = 10
_FIT = {
    **dict.fromkeys(["fit_id", "settings", "features", "treatments"], TEXT),
    **dict.fromkeys(["product_version", "scikit_learn_version", "content"], TEXT),
    **dict.fromkeys(["trained_for", "trained_until"], DATE),
    "part": INTEGER,
}


def read_history(relation: Relation) -> pd.DataFrame:
    return collect(relation, "customer_id", "reference_date", "decision_id")


def to_decisions(past: pd.DataFrame, settings: Settings, treatments: Sequence[str]) -> Decisions:
    return Decisions.from_frame(past, feature_names(past), treatments, settings.control_treatment)


def _stored(fit: object, past: pd.DataFrame, settings: Settings, **about: str) -> pd.DataFrame:
    """A fit is named after what it was made from: the same data and settings give the same id."""
    rows = pd.util.hash_pandas_object(past.sort_index(axis=1), index=False).to_numpy()
    made_from = rows.tobytes() + f"{settings.settings} {settings.product_version} {about}".encode()
    return storage.to_table(fit).assign(
        fit_id=hashlib.blake2b(made_from, digest_size=8).hexdigest(),
        settings=settings.settings,
        features=json.dumps(feature_names(past)),
        product_version=settings.product_version,
        trained_for=settings.reference_date,
        trained_until=settings.trained_until,
        **about,
    )


@step(**_FIT)
def train_risk(settings: Settings, history: Relation) -> Frames:
    past = read_history(history)
    log.info("fitting churn risk on %s rows", f"{len(past):,}")
    listed = json.loads(settings.listed_features)
    yield _stored(fit_risk(past, feature_names(past), settings.seed, listed), past, settings)


@step(**_FIT)
def train_value(settings: Settings, history: Relation, revenue: Relation) -> Frames:
    past = read_history(history)
    fit = fit_value(past, collect(revenue), settings.window_years, settings.seed)
    yield _stored(fit, past, settings)


@step(decision_id=ID, treatment=TEXT, propensity=NUMBER, received=NUMBER, is_logged=BOOLEAN)
def train_propensities(settings: Settings, history: Relation) -> Frames:
    past = read_history(history)
    if past.empty:
        return
    log.info("fitting propensities on %s past decisions", f"{len(past):,}")
    decisions = to_decisions(past, settings, ())
    fitted = estimate_propensities(decisions, settings.seed)
    check_logged(decisions, fitted, settings.control_treatment)
    for arm, name in enumerate([settings.control_treatment, *decisions.treatments]):
        yield past[["decision_id"]].assign(
            treatment=name,
            propensity=fitted.by_arm[:, arm],
            received=fitted.received,
            is_logged=fitted.is_logged,
        )


def read_propensities(
    relation: Relation, past: pd.DataFrame, decisions: Decisions, settings: Settings
) -> Propensities:
    """With the bounds that the settings give. An arm without history has propensity 0."""
    rows = collect(relation)
    by_arm = rows.pivot(index="decision_id", columns="treatment", values="propensity")
    arms = [settings.control_treatment, *decisions.treatments]
    own = rows.drop_duplicates("decision_id").set_index("decision_id").loc[past["decision_id"]]
    return Propensities(
        by_arm.reindex(index=own.index, columns=arms, fill_value=0.0).to_numpy(),
        own["received"].to_numpy(),
        own["is_logged"].to_numpy(),
        *choose_bounds(decisions, settings.propensity_bounds),
        settings.propensity_method,
    )


@step(
    decision_id=ID,
    customer_id=TEXT,
    reference_date=DATE,
    treatment=TEXT,
    propensity=NUMBER,
    propensity_source=TEXT,
    weight=NUMBER,
)
def weigh_decisions(settings: Settings, history: Relation, propensities: Relation) -> Frames:
    past = read_history(history)
    if past.empty:
        return
    decisions = to_decisions(past, settings, ())
    fitted = read_propensities(propensities, past, decisions, settings)
    yield past.assign(
        propensity=past["probability"].where(decisions.is_issued, fitted.bounded(decisions.arm)),
        propensity_source=np.where(fitted.is_logged, "logged", "estimated"),
        weight=fitted.weights(decisions),
    )


def read_weighted(
    past: pd.DataFrame,
    treatments: Sequence[str],
    settings: Settings,
    propensities: Relation,
    weights: Relation,
) -> WeightedDecisions:
    decisions = to_decisions(past, settings, treatments)
    weight = collect(weights.select("decision_id", "weight")).set_index("decision_id")["weight"]
    return WeightedDecisions.of(
        decisions,
        read_propensities(propensities, past, decisions, settings),
        weight[past["decision_id"]].to_numpy(),
    )


@step(**_FIT)
def train_uplift(
    settings: Settings, arms: Relation, history: Relation, labels: Relation, **weights: Relation
) -> Frames:
    past = read_history(history)
    is_control = past["treatment"] == settings.control_treatment
    outcomes = past["retained"].value_counts()
    if is_control.nunique() < 2 or len(outcomes) < 2 or outcomes.min() < _MIN_OUTCOMES:
        log.info("too few past decisions have a closed window, so there is no uplift to estimate")
        return
    log.info("fitting uplift on %s past decisions", f"{len(past):,}")
    weighted = read_weighted(past, collect(arms)["treatment"], settings, **weights)
    fit = fit_uplift(weighted, settings.seed, Labels.from_frame(collect(labels)))
    yield _stored(
        fit, past.assign(weight=weighted.weight), settings, treatments=json.dumps(fit.treatments)
    )


@step(
    window_number=INTEGER,
    stayer_revenue=NUMBER,
    **intervals("share"),
    share_used=NUMBER,
    share_used_sd=NUMBER,
)
def measure_saves(
    settings: Settings,
    arms: Relation,
    value: Relation,
    uplift: Relation,
    revenue: Relation,
    history: Relation,
    **weights: Relation,
) -> Frames:
    valued = storage.from_table(collect(value))
    if valued.spend is None:
        return
    rows = unmeasured(valued.windows)
    if not (stored := collect(uplift)).empty:
        fit, past = storage.from_table(stored), read_history(history)
        weighted = read_weighted(past, fit.treatments, settings, **weights)
        rows = measure_persistence(
            weighted,
            fit.learners.out_of_fold(weighted.decisions).retention,
            by_window(collect(revenue), past["decision_id"], valued.windows),
            valued.spend.predict(past, valued.windows),
            price_cuts=collect(arms.filter("is_price_cut"))["treatment"].tolist(),
        )
    yield rows.assign(stayer_revenue=valued.spend.curve)
