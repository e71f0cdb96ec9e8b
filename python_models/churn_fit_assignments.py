from typing import Any

from churn_bandit.steps.assignments import assign_treatments


def model(dbt: Any, session: Any) -> Any:
    return assign_treatments(
        run=dbt.ref("churn_bandit", "churn_run"),
        treatments=dbt.ref("churn_bandit", "churn_open_treatments"),
        audience=dbt.ref("churn_bandit", "churn_audience"),
        eligibility=dbt.ref("churn_bandit", "churn_eligibility"),
        scores=dbt.ref("churn_bandit", "churn_scores"),
        posteriors=dbt.ref("churn_bandit", "churn_uplift_posteriors"),
    )
