from typing import Any

from churn_bandit.evidence.steps import draw_gain_curves


def model(dbt: Any, session: Any) -> Any:
    return draw_gain_curves(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
    )
