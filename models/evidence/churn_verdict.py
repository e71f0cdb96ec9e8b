from typing import Any

from churn_bandit.evidence.steps import give_verdict


def model(dbt: Any, session: Any) -> Any:
    return give_verdict(
        settings=dbt.ref("churn_bandit", "churn_round"),
        policies=dbt.ref("churn_bandit", "churn_policy_values"),
        results=dbt.ref("churn_bandit", "churn_round_results"),
        measured=dbt.ref("churn_bandit", "churn_treatment_effects"),
        learning=dbt.ref("churn_bandit", "churn_learning_costs"),
    )
