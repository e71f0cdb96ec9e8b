from typing import Any

from churn_bandit.evidence.steps import measure_open_rounds


def model(dbt: Any, session: Any) -> Any:
    return measure_open_rounds(
        settings=dbt.ref("churn_bandit", "churn_settings"),
        outcomes=dbt.ref("churn_bandit", "churn_round_outcomes"),
    )
