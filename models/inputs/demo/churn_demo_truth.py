from typing import Any

from churn_bandit.simulation.demo import demo_table


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("churn_bandit", "churn_setting_checks")  # Before any work.
    return demo_table("truth")
