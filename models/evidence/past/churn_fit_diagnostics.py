from typing import Any

from churn_bandit.evidence.steps import diagnose_fits


def model(dbt: Any, session: Any) -> Any:
    return diagnose_fits(
        settings=dbt.ref("churn_bandit", "churn_train_settings"),
        risk=dbt.ref("churn_bandit", "churn_risk_fit"),
        value=dbt.ref("churn_bandit", "churn_value_fit"),
        uplift=dbt.ref("churn_bandit", "churn_uplift_fit"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
        propensities=dbt.ref("churn_bandit", "churn_propensities"),
    )
