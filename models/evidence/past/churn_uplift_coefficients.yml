models:
  - name: churn_uplift_coefficients
    description: >
      One row per treatment and term of the uplift model: a summary of the posterior's draws.
    data_tests:
      - churn_grain:
          name: churn_uplift_coefficients_grain
          arguments: {columns: [treatment, term]}
    columns:
      - name: treatment
        description: The treatment.
      - name: term
        description: The shape that the coefficient multiplies.
      - name: coefficient_mean
        description: Posterior mean.
      - name: coefficient_sd
        description: Posterior standard deviation.
