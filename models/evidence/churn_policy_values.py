from typing import Any

from churn_bandit.evidence.steps import value_policies


def model(dbt: Any, session: Any) -> Any:
    return value_policies(
        settings=dbt.ref("churn_bandit", "churn_round"),
        catalogue=dbt.ref("churn_bandit", "churn_catalogue"),
        audience=dbt.ref("churn_bandit", "churn_audience"),
        eligibility=dbt.ref("churn_bandit", "churn_eligibility"),
        risk=dbt.ref("churn_bandit", "churn_risk_fit"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
    )
