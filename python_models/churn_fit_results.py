from typing import Any

from churn_bandit.steps.results import measure_rounds


def model(dbt: Any, session: Any) -> Any:
    return measure_rounds(
        outcomes=dbt.ref("churn_bandit", "churn_round_outcomes"),
    )
