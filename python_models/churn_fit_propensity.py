from typing import Any

from churn_bandit.steps.propensity import weigh_decisions


def model(dbt: Any, session: Any) -> Any:
    return weigh_decisions(
        run=dbt.ref("churn_bandit", "churn_run"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
    )
