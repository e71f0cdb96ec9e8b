from typing import Any

from churn_bandit.steps.policy_values import value_policies


def model(dbt: Any, session: Any) -> Any:
    return value_policies(
        run=dbt.ref("churn_bandit", "churn_run"),
        arms=dbt.ref("churn_bandit", "churn_arms"),
        audience=dbt.ref("churn_bandit", "churn_audience"),
        eligibility=dbt.ref("churn_bandit", "churn_eligibility"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
    )
