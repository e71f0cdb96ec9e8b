models:
  - name: churn_round_results
    description: >
      One row per issued round whose window has closed, and one for their total: everyone outside
      the holdout, against the holdout.
    data_tests:
      - churn_grain:
          name: churn_round_results_grain
          arguments:
            columns: [reference_date, is_total]
            nullable: [reference_date]
    columns:
      - name: reference_date
        description: The date of the round; null for the total.
      - name: is_total
        description: Whether this row sums the others.
      - name: customers_treated
        description: Customers assigned a treatment.
      - name: retention
        description: Share who stayed outside the holdout, treated or not.
      - name: holdout_retention
        description: Share who stayed in the holdout.
      - name: cost
        description: Expected cost as issued.
      - name: customers_saved
        description: >
          The retention gap in customers, shared equally among the rounds that open within the
          window.
      - name: customers_saved_lower
        description: Lower end of its 90% interval.
      - name: customers_saved_upper
        description: Upper end of its 90% interval.
      - name: net_profit
        description: The same in lifetime value, less cost.
      - name: net_profit_lower
        description: Lower end of its 90% interval.
      - name: net_profit_upper
        description: Upper end of its 90% interval.
      - name: predicted_customers_saved
        description: What the round expected when it was issued.
      - name: predicted_net_profit
        description: What the round expected when it was issued.
      - name: note
        description: Why the figures are null.
