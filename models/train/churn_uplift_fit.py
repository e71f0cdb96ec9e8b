from typing import Any

from churn_bandit.train.steps import train_uplift


def model(dbt: Any, session: Any) -> Any:
    return train_uplift(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        arms=dbt.ref("churn_bandit", "churn_arms"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_propensities"),
        weights=dbt.ref("churn_bandit", "churn_propensity_weights"),
        labels=dbt.ref("churn_bandit", "churn_feature_labels"),
    )
