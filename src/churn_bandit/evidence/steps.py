"""What the Python models in models/evidence call."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd

from churn_bandit.decide.offers import Economics, eligibility_matrix
from churn_bandit.decide.steps import read_round
from churn_bandit.evidence import effects
from churn_bandit.evidence.balance import propensity_diagnostics
from churn_bandit.evidence.drift import feature_drift
from churn_bandit.evidence.drivers import drivers
from churn_bandit.evidence.gain_curves import gain_curve
from churn_bandit.evidence.held_out import hold_out
from churn_bandit.evidence.policy_values import Replay, policy_values
from churn_bandit.evidence.realised import realised_results
from churn_bandit.evidence.verdict import verdict
from churn_bandit.score.value import lifetime_values
from churn_bandit.stats import noise
from churn_bandit.stats.intervals import Clusters
from churn_bandit.stats.labels import Labels
from churn_bandit.stats.names import name_key
from churn_bandit.train import storage
from churn_bandit.train.leaks import check_against_treatment
from churn_bandit.train.steps import read_history, read_propensities, read_weighted, to_decisions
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
    summarise,
)

_DRIFT_ROWS = 20_000


@step(
    decision_id=ID,
    **dict.fromkeys(["treatment", "customer_id", "segment"], TEXT),
    **dict.fromkeys(["is_treated", "is_control", "is_measured", "measures_segment"], BOOLEAN),
    **dict.fromkeys(
        ["uplift_mean", "uplift_sd", "learnable_sd", "retention_if_untreated", "retained"], NUMBER
    ),
    **dict.fromkeys(["observed_uplift", "observed_retention", "past_chance"], NUMBER),
    **dict.fromkeys(["decision_weight", "population_weight", "uplift_today", "relevance"], NUMBER),
    fold=INTEGER,
)
def predict_held_out(
    settings: Settings, fit: Relation, history: Relation, **weights: Relation
) -> Frames:
    if not (stored := collect(fit)).empty:
        log.info("grading the fit on rows that it has not seen")
        uplift, past = storage.from_table(stored), read_history(history)
        weighted = read_weighted(past, uplift.treatments, settings, **weights)
        yield hold_out(uplift, weighted).join(past[["decision_id", "customer_id"]])


def _each_treatment(held_out: Relation) -> Iterator[tuple[str, pd.DataFrame, Clusters]]:
    for treatment, rows in collect(held_out, "decision_id").groupby("treatment"):
        yield treatment, rows, Clusters(noise.hash_ids(rows["customer_id"]))


@step(
    treatment=TEXT,
    **intervals("effect"),
    naive_difference=NUMBER,
    treated_decisions=INTEGER,
    control_decisions=INTEGER,
    overlap_share=NUMBER,
    note=TEXT,
)
def average_effects(settings: Settings, held_out: Relation) -> Frames:
    for treatment, rows, clusters in _each_treatment(held_out):
        yield effects.average_effect(rows, clusters).assign(treatment=treatment)


@step(treatment=TEXT, segment=TEXT, customer_share=NUMBER, **intervals("effect"))
def segment_effects(settings: Settings, held_out: Relation) -> Frames:
    for treatment, rows, clusters in _each_treatment(held_out):
        yield effects.segment_effects(rows, clusters).assign(treatment=treatment)


@step(
    treatment=TEXT,
    feature=TEXT,
    importance=NUMBER,
    high_side=TEXT,
    **intervals("effect_gap"),
    label=TEXT,
    distinct_rank=INTEGER,
)
def find_drivers(
    settings: Settings, held_out: Relation, history: Relation, labels: Relation
) -> Frames:
    labelled = Labels.from_frame(collect(labels))
    decisions = to_decisions(collect(history, "decision_id"), settings, ())
    for treatment, rows, clusters in _each_treatment(held_out):
        found = drivers(rows, clusters, decisions.encoder, decisions.matrix, labelled)
        yield found.assign(treatment=treatment)


@step(
    treatment=TEXT,
    ranking=TEXT,
    decile=INTEGER,
    targeted_share=NUMBER,
    **intervals("gain"),
    random_gain=NUMBER,
    **intervals("auuc"),
    predicted_uplift=NUMBER,
    **intervals("observed_uplift"),
    note=TEXT,
)
def draw_gain_curves(settings: Settings, held_out: Relation) -> Frames:
    for treatment, rows in collect(held_out, "decision_id").groupby("treatment"):
        rows = rows[rows["is_measured"]]
        scores = {"uplift": rows["uplift_mean"], "churn risk": 1 - rows["retention_if_untreated"]}
        for ranking, score in scores.items():
            yield gain_curve(rows, score.to_numpy()).assign(treatment=treatment, ranking=ranking)


@step(treatment=TEXT, term=TEXT, coefficient_mean=NUMBER, coefficient_sd=NUMBER)
def list_coefficients(settings: Settings, fit: Relation) -> Frames:
    if not (stored := collect(fit)).empty:
        yield storage.from_table(stored).coefficients()


@step(stage=TEXT, metric=TEXT, treatment=TEXT, subject=TEXT, value=NUMBER, note=TEXT)
def diagnose_fits(
    settings: Settings,
    risk: Relation,
    value: Relation,
    uplift: Relation,
    history: Relation,
    propensities: Relation,
) -> Frames:
    for stored_fit in (risk, value):
        yield pd.DataFrame(storage.from_table(collect(stored_fit)).diagnostics)
    if (past := read_history(history)).empty:
        return
    decisions = to_decisions(past, settings, ())
    chances = read_propensities(propensities, past, decisions, settings)
    yield propensity_diagnostics(decisions, chances, settings.control_treatment)
    suspects = check_against_treatment(decisions.encoder, decisions.features, decisions.arm)
    yield pd.DataFrame(suspects).assign(stage="features")
    if (stored := collect(uplift)).empty:
        return
    fit = storage.from_table(stored)
    rates = past.groupby("treatment")["arm_sampling_rate"].max()
    rows = [
        {"metric": "r_hat", "value": fit.convergence.r_hat},
        {"metric": "ess", "value": fit.convergence.effective_draws},
        {"metric": "divergences", "value": fit.convergence.divergences},
        {"metric": "fitted_decisions", "value": len(past)},
    ]
    for arm, name in enumerate(fit.treatments, start=1):
        rows.append({"metric": "share_fitted", "treatment": name, "value": rates.get(name, 1)})
        rows.append(
            {"metric": "chance_of_change", "treatment": name, "value": fit.changes[arm - 1].chance}
        )
        if arm in fit.breaks:
            date = np.datetime64(fit.breaks[arm], "D")
            note = f"the effect of {name} changed around {date}, so its past average is out of date"
            log.info(note)
            rows.append({"metric": "effect_changed", "treatment": name, "value": 1, "note": note})
    yield pd.DataFrame(rows).assign(stage="uplift")


@step(feature=TEXT, stability_index=NUMBER, label=TEXT, is_expected=BOOLEAN)
def measure_drift(
    settings: Settings, fit: Relation, history: Relation, features: Relation, labels: Relation
) -> Frames:
    def sample(relation: Relation) -> pd.DataFrame:
        """The id is a hash."""
        return collect(relation.order("decision_id").limit(_DRIFT_ROWS))

    encoder, labelled = storage.from_table(collect(fit)).encoder, Labels.from_frame(collect(labels))
    yield feature_drift(encoder, sample(history), sample(features), labelled)


@step(
    policy=TEXT,
    **dict.fromkeys(["budget_multiple", "budget", "customers_treated", "cost"], NUMBER),
    **intervals("customers_saved", "net_profit", "our_gain"),
    measured_share=NUMBER,
    plan_id=TEXT,
    treatment=TEXT,
)
def value_policies(
    settings: Settings,
    catalogue: Relation,
    sample: Relation,
    eligibility: Relation,
    value: Relation,
    persistence: Relation,
    history: Relation,
    held_out: Relation,
) -> Frames:
    predictions, treatments = collect(held_out), collect(catalogue, "treatment")
    customers = collect(sample, "customer_id")
    treatments = treatments[
        treatments["treatment"].map(name_key).isin(map(name_key, predictions["treatment"].unique()))
    ]
    is_assignable = treatments["is_assignable"].to_numpy(dtype=bool)
    if customers["excluded_because"].notna().all() or not is_assignable.any():
        return
    today = read_round(settings, treatments, customers)
    past, shares = collect(history, "decision_id"), collect(persistence, "window_number")
    past = past.assign(
        **lifetime_values(past, storage.from_table(collect(value)), shares, settings)
    )
    typical = customers[["lifetime_value", "window_revenue"]].mean()
    replay = Replay(
        predictions,
        past,
        Economics.of(past.fillna(typical), treatments),
        eligibility_matrix(_listed(eligibility, past), past["customer_id"], treatments)
        & is_assignable,
        replace(today, is_eligible=today.is_eligible & is_assignable),
        settings.seed,
    )
    plan_id = settings.basis + treatments["terms_digest"].iloc[0]
    yield policy_values(replay, settings.budget).assign(plan_id=plan_id)


def _listed(eligibility: Relation, past: pd.DataFrame) -> pd.DataFrame:
    ids = past["customer_id"]
    parts = summarise(eligibility, lambda rows: rows[rows["customer_id"].isin(ids)])
    return pd.concat(parts) if parts else collect(eligibility)


@step(
    reference_date=DATE,
    is_total=BOOLEAN,
    customers_treated=INTEGER,
    **dict.fromkeys(["retention", "holdout_retention", "cost"], NUMBER),
    **intervals("customers_saved", "net_profit"),
    **dict.fromkeys(["predicted_customers_saved", "predicted_net_profit"], NUMBER),
    note=TEXT,
    value_saved=NUMBER,
    revenue=NUMBER,
    **intervals("extra_revenue"),
    is_pilot=BOOLEAN,
    **intervals("planned_net_profit"),
)
def measure_rounds(settings: Settings, outcomes: Relation) -> Frames:
    yield realised_results(partial(summarise, outcomes.filter("is_closed"), is_grouped=True))


@step(
    reference_date=DATE,
    days_observed=INTEGER,
    customers_treated=INTEGER,
    cost=NUMBER,
    **intervals("customers_saved", "extra_revenue"),
    note=TEXT,
)
def measure_open_rounds(settings: Settings, outcomes: Relation) -> Frames:
    each = partial(summarise, outcomes.filter("not is_closed"), is_grouped=True)
    yield realised_results(each).query("~is_total")


@step(**dict.fromkeys(["tone", "answer", "reason", "advice"], TEXT))
def give_verdict(
    settings: Settings,
    policies: Relation,
    results: Relation,
    measured: Relation,
    learning: Relation,
) -> Frames:
    learning_cost = collect(learning)["learning_cost"].sum()
    said = verdict(collect(policies), collect(results), collect(measured), learning_cost)
    yield pd.DataFrame([asdict(said)])
