from typing import Any

from churn_bandit.evidence.steps import value_policies


def model(dbt: Any, session: Any) -> Any:
    return value_policies(
        settings=dbt.ref("churn_bandit", "churn_round"),
        catalogue=dbt.ref("churn_bandit", "churn_catalogue"),
        sample=dbt.ref("churn_bandit", "churn_prospect_sample"),
        eligibility=dbt.ref("churn_bandit", "churn_eligibility"),
        value=dbt.ref("churn_bandit", "churn_value_fit"),
        persistence=dbt.ref("churn_bandit", "churn_save_persistence"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        held_out=dbt.ref("churn_bandit", "churn_held_out"),
    )
