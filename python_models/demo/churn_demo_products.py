from churn_bandit.steps.demo import demo_table


def model(dbt, session):
    return demo_table("products")
