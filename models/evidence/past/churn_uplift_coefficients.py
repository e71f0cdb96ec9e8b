from typing import Any

from churn_bandit.evidence.steps import list_coefficients


def model(dbt: Any, session: Any) -> Any:
    return list_coefficients(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        fit=dbt.ref("churn_bandit", "churn_uplift_fit"),
    )
