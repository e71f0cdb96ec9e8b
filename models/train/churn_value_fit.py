from typing import Any

from churn_bandit.train.steps import train_value


def model(dbt: Any, session: Any) -> Any:
    return train_value(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        history=dbt.ref("churn_bandit", "churn_risk_training"),
        revenue=dbt.ref("churn_bandit", "churn_later_revenue"),
    )
