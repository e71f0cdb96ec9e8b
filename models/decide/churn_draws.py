from typing import Any

from churn_bandit.decide.steps import draw_assignments


def model(dbt: Any, session: Any) -> Any:
    return draw_assignments(
        settings=dbt.ref("churn_bandit", "churn_round"),
        catalogue=dbt.ref("churn_bandit", "churn_catalogue"),
        audience=dbt.ref("churn_bandit", "churn_audience"),
        eligibility=dbt.ref("churn_bandit", "churn_eligibility"),
        scores=dbt.ref("churn_bandit", "churn_scores"),
        posteriors=dbt.ref("churn_bandit", "churn_uplift_posteriors"),
    )
