models:
  - name: churn_provisional_results
    description: >
      One row per issued round whose window is still open: what it has changed so far. A treatment
      that only brings a purchase forward looks better here than it will in the end.
    data_tests:
      - churn_grain: {name: churn_provisional_results_grain, arguments: {columns: [reference_date]}}
    columns:
      - name: reference_date
        description: The date of the round.
      - name: days_observed
        description: Days of its window that the data covers.
      - name: customers_treated
        description: Customers assigned a treatment.
      - name: cost
        description: What was delivered so far has cost.
      - name: customers_saved
        description: Extra customers who have bought, or are still subscribed, so far.
      - name: customers_saved_lower
        description: Lower end of its 90% interval.
      - name: customers_saved_upper
        description: Upper end of its 90% interval.
      - name: extra_revenue
        description: Extra revenue so far.
      - name: extra_revenue_lower
        description: Lower end of its 90% interval.
      - name: extra_revenue_upper
        description: Upper end of its 90% interval.
      - name: note
        description: Why the figures are null.
