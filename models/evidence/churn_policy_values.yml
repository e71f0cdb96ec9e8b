models:
  - name: churn_policy_values
    description: >
      One row per policy and budget: what one round would earn, replayed on past decisions that the
      fit had not seen.
    data_tests:
      - churn_grain:
          name: churn_policy_values_grain
          arguments: {columns: [policy, budget_multiple]}
    columns:
      - name: policy
        description: >
          churn_bandit, churn risk, best single treatment, random, what was done, or nothing.
      - name: budget_multiple
        description: >
          The budget as a multiple of churn_budget or, without one, of what we would spend.
      - name: budget
        description: That budget in money. What was done keeps its own spend at every budget.
      - name: customers_treated
        description: Customers treated among as many as are open today.
      - name: cost
        description: Expected cost.
      - name: customers_saved
        description: Customers who stay because of the policy.
      - name: customers_saved_lower
        description: Lower end of its 90% interval.
      - name: customers_saved_upper
        description: Upper end of its 90% interval.
      - name: net_profit
        description: Lifetime value saved, less cost.
      - name: net_profit_lower
        description: Lower end of its 90% interval.
      - name: net_profit_upper
        description: Upper end of its 90% interval.
      - name: our_gain
        description: churn_bandit's net profit less this policy's, on the same rows.
      - name: our_gain_lower
        description: Lower end of its 90% interval.
      - name: our_gain_upper
        description: Upper end of its 90% interval.
      - name: measured_share
        description: >
          Share of the treated for whom history holds a fair comparison; predictions stand in for
          the rest.
      - name: plan_id
        description: Names the scores, settings and treatments' terms that were graded.
      - name: treatment
        description: >
          The treatment that churn risk, or best single treatment, gives. Each fold chooses one without
          its own outcomes; this is the one given most.
