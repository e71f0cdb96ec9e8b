from typing import Any

from churn_bandit.steps.uplift import estimate_uplift


def model(dbt: Any, session: Any) -> Any:
    return estimate_uplift(
        run=dbt.ref("churn_bandit", "churn_run"),
        arms=dbt.ref("churn_bandit", "churn_arms"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_fit_propensity"),
        candidates=dbt.ref("churn_bandit", "churn_scoring"),
    )
