from typing import Any

from churn_bandit.score.steps import value_customers


def model(dbt: Any, session: Any) -> Any:
    return value_customers(
        settings=dbt.ref("churn_bandit", "churn_score_settings"),
        fit=dbt.ref("churn_bandit", "churn_risk_fit"),
        points=dbt.ref("churn_bandit", "churn_current_points"),
    )
