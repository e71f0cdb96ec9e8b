from typing import Any

from churn_bandit.decide.steps import draw_assignments


def model(dbt: Any, session: Any) -> Any:
    return draw_assignments(
        settings=dbt.ref("churn_bandit", "churn_round"),
        catalogue=dbt.ref("churn_bandit", "churn_catalogue"),
        prospects=dbt.ref("churn_bandit", "churn_prospects"),
        sample=dbt.ref("churn_bandit", "churn_prospect_sample"),
    )
