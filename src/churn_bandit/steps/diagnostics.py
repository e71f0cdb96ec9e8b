"""The columns that every step uses for its share of `churn_diagnostics`."""

from churn_bandit.steps.warehouse import NUMBER, TEXT

DIAGNOSTICS = {
    "stage": TEXT,
    "metric": TEXT,
    "treatment": TEXT,
    "subject": TEXT,
    "value": NUMBER,
    "note": TEXT,
}
