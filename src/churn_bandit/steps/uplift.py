"""churn_fit_uplift"""

from churn_bandit.steps.diagnostics import DIAGNOSTICS
from churn_bandit.steps.history import read_history, to_decisions
from churn_bandit.steps.propensity import read_propensities
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import DATE, NUMBER, TEXT, Parts, Relation, log, read, step
from churn_bandit.uplift import fit_uplift


@step(
    customer_id=TEXT,
    reference_date=DATE,
    uplift_mean=NUMBER,
    uplift_sd=NUMBER,
    uplift_lower=NUMBER,
    uplift_upper=NUMBER,
    probability_positive=NUMBER,
    retention_if_untreated=NUMBER,
    term=TEXT,
    coefficient_mean=NUMBER,
    coefficient_sd=NUMBER,
    **DIAGNOSTICS,
)
def estimate_uplift(
    run: Relation, arms: Relation, history: Relation, propensities: Relation, candidates: Relation
) -> Parts:
    settings, past = Run.read(run), read_history(history)
    if past["treatment"].nunique() < 2:
        log.info("no past campaign has a closed window yet, so there is no uplift to estimate")
        return
    decisions = to_decisions(past, settings, read(arms)["treatment"])
    log.info("fitting uplift on %s past decisions", f"{len(past):,}")
    model = fit_uplift(
        decisions, read_propensities(propensities, decisions, settings), settings.seed
    )
    customers = read(candidates, ["customer_id"])
    yield "posteriors", model.predict(customers).join(customers[["customer_id", "reference_date"]])
    yield "coefficients", model.coefficients()
