from churn_bandit.steps.propensity import weigh_decisions


def model(dbt, session):
    return weigh_decisions(
        run=dbt.ref("churn_bandit", "churn_run"),
        history=dbt.ref("churn_bandit", "churn_uplift_training"),
    )
