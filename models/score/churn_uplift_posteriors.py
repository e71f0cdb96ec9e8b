from typing import Any

from churn_bandit.score.steps import score_uplift


def model(dbt: Any, session: Any) -> Any:
    return score_uplift(
        settings=dbt.ref("churn_bandit", "churn_score_settings"),
        fit=dbt.ref("churn_bandit", "churn_uplift_fit"),
        risk_fit=dbt.ref("churn_bandit", "churn_risk_fit"),
        features=dbt.ref("churn_bandit", "churn_current_features"),
    )
