from typing import Any

from churn_bandit.steps.values import value_customers


def model(dbt: Any, session: Any) -> Any:
    return value_customers(
        run=dbt.ref("churn_bandit", "churn_run"),
        history=dbt.ref("churn_bandit", "churn_risk_training"),
        candidates=dbt.ref("churn_bandit", "churn_scoring"),
    )
