from typing import Any

from churn_bandit.evidence.steps import measure_drift


def model(dbt: Any, session: Any) -> Any:
    return measure_drift(
        settings=dbt.ref("churn_bandit", "churn_score_settings"),
        fit=dbt.ref("churn_bandit", "churn_risk_fit"),
        history=dbt.ref("churn_bandit", "churn_risk_training"),
        features=dbt.ref("churn_bandit", "churn_current_features"),
        labels=dbt.ref("churn_bandit", "churn_feature_labels"),
    )
