from typing import Any

from churn_bandit.evidence.steps import segment_effects


def model(dbt: Any, session: Any) -> Any:
    return segment_effects(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
    )
