from typing import Any

from churn_bandit.score.steps import score_risk


def model(dbt: Any, session: Any) -> Any:
    return score_risk(
        settings=dbt.ref("churn_bandit", "churn_score_settings"),
        fit=dbt.ref("churn_bandit", "churn_risk_fit"),
        features=dbt.ref("churn_bandit", "churn_current_features"),
    )
