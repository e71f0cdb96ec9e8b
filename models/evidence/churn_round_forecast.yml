models:
  - name: churn_round_forecast
    description: >
      One row per treatment in churn_assignments, and one for their total: what the round should
      earn, and what it will be able to show.
    data_tests:
      - churn_grain:
          name: churn_round_forecast_grain
          arguments: {columns: [treatment, is_total], nullable: [treatment]}
    columns:
      - name: reference_date
        description: The date of the round.
      - name: treatment
        description: Null for the total.
      - name: is_total
        description: Whether this row is for the whole round.
      - name: customers_treated
        description: Customers assigned it.
      - name: cost
        description: Expected cost.
      - name: customers_saved
        description: Customers expected to stay because of it; null in a pilot.
      - name: net_profit
        description: Their lifetime value, less cost; null in a pilot.
      - name: net_profit_lower
        description: Lower end of its 90% interval.
      - name: net_profit_upper
        description: Upper end of its 90% interval.
      - name: learning_cost
        description: For the total, the expected profit that this list gives up in order to learn.
      - name: learning_allowance
        description: The most that it may give up, on average over its draws.
      - name: break_even_effect
        description: The average uplift at which it would just pay.
      - name: detectable_effect
        description: The least average uplift that one such round would show four times in five.
      - name: rounds_to_detect
        description: >
          Such rounds needed to show the expected uplift, or the break-even one if that is larger.
