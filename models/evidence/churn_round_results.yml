models:
  - name: churn_round_results
    description: >
      One row per issued round whose window has closed, and one for their total: those it treated,
      against its own controls and their look-alikes in the holdout.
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
        description: Whether this row sums the rounds that could be measured.
      - name: customers_treated
        description: Customers assigned a treatment that was carried out.
      - name: retention
        description: Share who stayed outside the holdout, treated or not.
      - name: holdout_retention
        description: Share who stayed in the holdout.
      - name: cost
        description: What was delivered cost, by the contacts input or else the terms as issued.
      - name: customers_saved
        description: Customers who stayed because of this round.
      - name: customers_saved_lower
        description: Lower end of its 90% interval.
      - name: customers_saved_upper
        description: Upper end of its 90% interval.
      - name: net_profit
        description: value_saved less cost.
      - name: net_profit_lower
        description: Lower end of its 90% interval.
      - name: net_profit_upper
        description: Upper end of its 90% interval.
      - name: predicted_customers_saved
        description: What the round expected when it was issued; null for a pilot, and for a total with one.
      - name: predicted_net_profit
        description: The net profit that it expected; null in the same rows.
      - name: note
        description: Why the figures are null.
      - name: value_saved
        description: The lifetime value of those saved, as modelled when the round was issued.
      - name: revenue
        description: What the treated really spent in the window; null for a prepared table.
      - name: extra_revenue
        description: The part of that which the round caused.
      - name: extra_revenue_lower
        description: Lower end of its 90% interval.
      - name: extra_revenue_upper
        description: Upper end of its 90% interval.
      - name: is_pilot
        description: Whether the round treated by lot, with no plan; null for the total.
      - name: planned_net_profit
        description: On the total's row, the net profit of the rounds other than pilots.
      - name: planned_net_profit_lower
        description: Lower end of its 90% interval.
      - name: planned_net_profit_upper
        description: Upper end of its 90% interval.
