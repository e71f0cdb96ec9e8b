from churn_bandit import __version__

version = __version__
