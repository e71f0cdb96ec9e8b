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
