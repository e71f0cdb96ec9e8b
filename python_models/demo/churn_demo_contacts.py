from typing import Any

from churn_bandit.steps.demo import demo_table


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("churn_bandit", "churn_settings")  # Settings are checked before any work.
    return demo_table("contacts")
