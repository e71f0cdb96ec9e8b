from typing import Any

from churn_bandit.steps.demo import demo_table


def model(dbt: Any, session: Any) -> Any:
    return demo_table("truth")
