models:
  - name: churn_assignment_log
    description: >
      One row per customer and issued round, withdrawn ones included: a whole copy of the ledger,
      which no dbt node owns. Back this table up; restoring it restores the ledger.
    data_tests:
      - churn_grain:
          name: churn_assignment_log_grain
          arguments:
            columns: [customer_id, reference_date, issue_number]
    columns:
      - name: customer_id
        description: The customer, as text; a random id once erased.
      - name: reference_date
        description: The decision date.
      - name: treatment
        description: What to give, or the control name for nothing.
      - name: reason
        description: Why, in a few words; docs/rounds.md lists them.
      - name: priority
        description: Order in which to work down the treated, from 1; null for control.
      - name: sampled_uplift
        description: The posterior draw on which the treatment was chosen; 0 for control.
      - name: expected_uplift
        description: Posterior mean of the change in the probability of staying; 0 for control.
      - name: expected_cost
        description: Fixed cost plus the expected cost of what is paid only if retained.
      - name: expected_net_value
        description: expected_uplift times lifetime_value, less expected_cost.
      - name: assignment_probability
        description: >
          The chance that this customer got this treatment, given holdout status and eligibility.
      - name: arm_probabilities
        description: The same for every arm, as a JSON object with control first.
      - name: is_holdout
        description: Whether the customer belongs to the group that is never treated.
      - name: is_resting
        description: >
          Whether later rounds leave the customer alone through the cooldown, as treated or as a
          control.
      - name: control_rest_probability
        description: The chance that the customer rests if given control.
      - name: lifetime_value
        description: What the customer was taken to be worth.
      - name: window_revenue
        description: The customer's revenue in one window, on which a discount is worked out.
      - name: marginal_value_of_budget
        description: >
          Expected net value of one more unit of budget; the same on every row of a round.
      - name: is_issued
        description: True once the round is in the log; false in a preview.
      - name: issued_at
        description: When the issuing run started, in UTC.
      - name: settings
        description: The settings that made the round, as JSON.
      - name: product_version
        description: The version of churn_bandit that made the round.
      - name: format_version
        description: The layout of this row.
      - name: is_demo
        description: Whether the round was issued on the simulated demo.
      - name: issue_number
        description: 1, or higher for a date that was issued again after a withdrawal.
      - name: fit_id
        description: Names the fit that the round was decided with; null in format 1.
      - name: treatment_terms
        description: >
          Every open treatment's cost, cost_if_retained, discount_rate and whether it was restricted,
          as JSON; null in format 1.
      - name: was_in_customers
        description: Whether the customers input had a row for them; null in format 1.
      - name: withdrawn_at
        description: When the round was withdrawn, in UTC; null while it stands.
      - name: erased_at
        description: When the customer was erased, in UTC.
      - name: erased_digests
        description: >
          On one row of the log, whoever's it is: the digests of all erased ids, so that a backup
          holds them.
