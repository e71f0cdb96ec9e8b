from typing import Any

from churn_bandit.simulation.demo import demo_table


def model(dbt: Any, session: Any) -> Any:
    return demo_table(
        "events",
        clock=dbt.ref("churn_bandit", "churn_demo_clock"),
        sends=dbt.ref("churn_bandit", "churn_demo_sends"),
    )
