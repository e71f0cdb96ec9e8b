models:
  - name: churn_uplift_coefficients
    description: >
      One row per treatment and term of the uplift model: a summary of the posterior's draws.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_uplift_coefficients_grain
          arguments:
            columns: [treatment, term]
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: term
        data_type: text
        description: The shape that the coefficient multiplies.
      - name: coefficient_mean
        data_type: double precision
        description: Posterior mean.
      - name: coefficient_sd
        data_type: double precision
        description: Posterior standard deviation.
