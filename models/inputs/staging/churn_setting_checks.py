from typing import Any

from churn_bandit.warehouse.tables import check_settings


def model(dbt: Any, session: Any) -> Any:
    return check_settings(
        settings=dbt.ref("churn_bandit", "churn_settings"),
    )
