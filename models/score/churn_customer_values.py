from typing import Any

from churn_bandit.score.steps import value_customers


def model(dbt: Any, session: Any) -> Any:
    return value_customers(
        settings=dbt.ref("churn_bandit", "churn_score_settings"),
        fit=dbt.ref("churn_bandit", "churn_value_fit"),
        persistence=dbt.ref("churn_bandit", "churn_save_persistence"),
        features=dbt.ref("churn_bandit", "churn_current_features"),
    )
