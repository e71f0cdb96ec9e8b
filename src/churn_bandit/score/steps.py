"""What the Python models in models/score call."""

import pandas as pd

from churn_bandit.score.retention import untreated_retention
from churn_bandit.score.value import lifetime_values
from churn_bandit.train import storage
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import (
    BOOLEAN,
    DATE,
    INTEGER,
    NUMBER,
    TEXT,
    Mapped,
    Relation,
    collect,
    step,
)

_CUSTOMER = {"customer_id": TEXT, "reference_date": DATE}


@step(
    **_CUSTOMER,
    churn_probability=NUMBER,
    learner=TEXT,
    is_validated_out_of_time=BOOLEAN,
    fit_id=TEXT,
)
def score_risk(settings: Settings, fit: Relation, features: Relation) -> Mapped:
    risk = storage.from_table(stored := collect(fit))
    fit_id = stored["fit_id"].iloc[0]

    def score(customers: pd.DataFrame) -> pd.DataFrame:
        return customers.assign(
            churn_probability=risk.predict(customers),
            learner=risk.learner,
            is_validated_out_of_time=risk.is_validated_out_of_time,
            fit_id=fit_id,
        )

    return Mapped(features, score)


@step(**_CUSTOMER, lifetime_value=NUMBER, value_source=TEXT, window_revenue=NUMBER)
def value_customers(
    settings: Settings, fit: Relation, persistence: Relation, features: Relation
) -> Mapped:
    value, shares = storage.from_table(collect(fit)), collect(persistence, "window_number")
    return Mapped(
        features, lambda rows: rows.assign(**lifetime_values(rows, value, shares, settings))
    )


@step(
    **_CUSTOMER,
    treatment=TEXT,
    **dict.fromkeys(["uplift_mean", "uplift_sd", "uplift_lower", "uplift_upper"], NUMBER),
    **dict.fromkeys(["probability_positive", "retention_if_untreated"], NUMBER),
    has_overlap=BOOLEAN,
    segment=TEXT,
    fit_id=TEXT,
    learnable_sd=NUMBER,
    treated_decisions=INTEGER,
)
def score_uplift(
    settings: Settings, fit: Relation, risk_fit: Relation, features: Relation
) -> Mapped | list[pd.DataFrame]:
    if (stored := collect(fit)).empty:
        return []
    uplift, risk = storage.from_table(stored), storage.from_table(collect(risk_fit))
    fit_id = stored["fit_id"].iloc[0]

    def score(customers: pd.DataFrame) -> pd.DataFrame:
        posteriors = uplift.predict(customers).join(customers[list(_CUSTOMER)])
        if risk.is_all_deliberate:  # Otherwise the risk counts churn that no uplift does.
            posteriors["retention_if_untreated"] = untreated_retention(
                pd.Series(risk.predict(customers), customers.index), posteriors["uplift_mean"]
            )
        return posteriors.assign(fit_id=fit_id)

    return Mapped(features, score)
