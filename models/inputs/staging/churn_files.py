from typing import Any

from churn_bandit.warehouse.files import load_files


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("churn_bandit", "churn_setting_checks")
    return load_files(session, settings=dbt.ref("churn_bandit", "churn_settings"))
