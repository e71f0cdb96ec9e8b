models:
  - name: churn_assignments
    description: >
      One row per customer at the decision date, control included: what to do. Once that date is
      issued, these are the issued rows.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_assignments_grain
          arguments:
            columns: [customer_id]
      - churn_holds:
          name: churn_assignments_are_possible
          arguments:
            condition: assignment_probability > 0 and assignment_probability <= 1 + 1e-9
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The decision date.
      - name: treatment
        data_type: text
        description: What to give, or the control name for nothing.
      - name: reason
        data_type: text
        description: Why, in a few words; docs/rounds.md lists them.
      - name: priority
        data_type: integer
        description: Order in which to work down the treated, from 1; null for control.
      - name: sampled_uplift
        data_type: double precision
        description: The posterior draw on which the treatment was chosen; 0 for control.
      - name: expected_uplift
        data_type: double precision
        description: Posterior mean of the change in the probability of staying; 0 for control.
      - name: expected_cost
        data_type: double precision
        description: Fixed cost plus the expected cost of what is paid only if retained.
      - name: expected_net_value
        data_type: double precision
        description: expected_uplift times lifetime_value, less expected_cost.
      - name: assignment_probability
        data_type: double precision
        description: >
          The chance that this customer got this treatment, given holdout status and eligibility.
      - name: arm_probabilities
        data_type: text
        description: The same for every arm, as a JSON object with control first.
      - name: is_holdout
        data_type: boolean
        description: Whether the customer belongs to the group that is never treated.
      - name: is_resting
        data_type: boolean
        description: >
          Whether later rounds leave the customer alone through the cooldown, as treated or as a
          control.
      - name: control_rest_probability
        data_type: double precision
        description: The chance that the customer rests if given control.
      - name: lifetime_value
        data_type: double precision
        description: What the customer was taken to be worth.
      - name: window_revenue
        data_type: double precision
        description: The customer's revenue in one window, on which a discount is worked out.
      - name: marginal_value_of_budget
        data_type: double precision
        description: >
          Expected net value of one more unit of budget; the same on every row of a round.
      - name: is_issued
        data_type: boolean
        description: True once the round is in the log; false in a preview.
