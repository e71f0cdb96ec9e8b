models:
  - name: churn_fit_risk
    description: >
      Fits churn risk with scikit-learn. One row per score or diagnostic, told apart by `part`.

  - name: churn_fit_values
    description: Discounts future margin. One row per customer to decide on.

  - name: churn_fit_propensity
    description: >
      Fits propensities with scikit-learn. One row per weight, decision and arm, or diagnostic, told
      apart by `part`.

  - name: churn_fit_uplift
    description: >
      Fits uplift with bambi. One row per posterior, coefficient or diagnostic, told apart by
      `part`.

  - name: churn_fit_assignments
    description: Draws from the posteriors and spends the budget. One row per customer to decide on.

  - name: churn_fit_policy_values
    description: Replays each policy on past decisions. One row per policy and budget.

  - name: churn_fit_results
    description: Compares issued rounds with the holdout. One row per round, and one for the total.
