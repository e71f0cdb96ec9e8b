models:
  - name: churn_policy_values
    description: >
      One row per policy and budget: what one round would earn, replayed on past decisions that the
      fit had not seen.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_policy_values_grain
          arguments:
            columns: [policy, budget_multiple]
    columns:
      - name: policy
        data_type: text
        description: >
          churn_bandit, churn risk, best single treatment, random, what was done, or nothing.
      - name: budget_multiple
        data_type: double precision
        description: >
          The budget as a multiple of churn_budget or, without one, of what we would spend.
      - name: budget
        data_type: double precision
        description: That budget in money. What was done keeps its own spend at every budget.
      - name: customers_treated
        data_type: double precision
        description: Customers treated in a round of today's size.
      - name: cost
        data_type: double precision
        description: Expected cost.
      - name: customers_saved
        data_type: double precision
        description: Customers who stay because of the policy.
      - name: customers_saved_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: customers_saved_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: net_profit
        data_type: double precision
        description: Lifetime value saved, less cost.
      - name: net_profit_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: net_profit_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: our_gain
        data_type: double precision
        description: churn_bandit's net profit less this policy's, on the same rows.
      - name: our_gain_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: our_gain_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: measured_share
        data_type: double precision
        description: >
          Share of the treated for whom history holds a fair comparison; predictions stand in for
          the rest.
