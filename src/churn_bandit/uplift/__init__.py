"""What each treatment changes for each customer, with its uncertainty."""

from churn_bandit.uplift.model import UpliftModel, fit_uplift

__all__ = ["UpliftModel", "fit_uplift"]
