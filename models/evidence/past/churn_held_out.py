from typing import Any

from churn_bandit.evidence.steps import predict_held_out


def model(dbt: Any, session: Any) -> Any:
    return predict_held_out(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        fit=dbt.ref("churn_bandit", "churn_uplift_fit"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_propensities"),
        weights=dbt.ref("churn_bandit", "churn_propensity_weights"),
    )
