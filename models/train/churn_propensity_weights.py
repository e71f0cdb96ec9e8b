from typing import Any

from churn_bandit.train.steps import weigh_decisions


def model(dbt: Any, session: Any) -> Any:
    return weigh_decisions(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_propensities"),
    )
