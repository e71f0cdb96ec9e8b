models:
  - name: churn_learning_costs
    description: >
      One row per way of exploring and treatment given: the expected profit that the round gives up
      on it.
    data_tests:
      - churn_grain: {name: churn_learning_costs_grain, arguments: {columns: [purpose, treatment]}}
    columns:
      - name: reference_date
        description: The date of the round.
      - name: purpose
        description: control group, trial, exploration or posterior draws.
      - name: treatment
        description: What these customers get, control included.
      - name: customers
        description: How many get something other than the best plan would give them.
      - name: learning_cost
        description: The expected profit given up.
