from typing import Any

from churn_bandit.steps.risk import score_risk


def model(dbt: Any, session: Any) -> Any:
    return score_risk(
        run=dbt.ref("churn_bandit", "churn_run"),
        history=dbt.ref("churn_bandit", "churn_risk_training"),
        candidates=dbt.ref("churn_bandit", "churn_scoring"),
    )
