from typing import Any

from churn_bandit.evidence.steps import find_drivers


def model(dbt: Any, session: Any) -> Any:
    return find_drivers(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        labels=dbt.ref("churn_bandit", "churn_feature_labels"),
    )
