"""Uplift models and Thompson sampling behind the churn_bandit dbt project."""

__version__ = "0.2.0"
