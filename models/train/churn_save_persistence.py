from typing import Any

from churn_bandit.train.steps import measure_saves


def model(dbt: Any, session: Any) -> Any:
    return measure_saves(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        arms=dbt.ref("churn_bandit", "churn_arms"),
        value=dbt.ref("churn_bandit", "churn_value_fit"),
        uplift=dbt.ref("churn_bandit", "churn_uplift_fit"),
        revenue=dbt.ref("churn_bandit", "churn_later_revenue"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_propensities"),
        weights=dbt.ref("churn_bandit", "churn_propensity_weights"),
    )
