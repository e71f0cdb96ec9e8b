models:
  - name: churn_scores
    description: >
      One row per customer at the decision date: the risk of churn if left alone.
    data_tests:
      - churn_grain:
          name: churn_scores_grain
          arguments: {columns: [customer_id, reference_date]}
      - churn_holds:
          name: churn_scores_are_probabilities
          arguments:
            condition: churn_probability between 0 and 1
    columns:
      - name: customer_id
        description: The customer, as text.
      - name: reference_date
        description: The decision date.
      - name: churn_probability
        description: Calibrated chance of churning in the coming window without any contact.
      - name: learner
        description: >
          The learner that did best out of time, or logistic_regression if none could be tested.
      - name: is_validated_out_of_time
        description: False when there was too little history for an out-of-time test.
      - name: fit_id
        description: The stored fit that gave this row.
