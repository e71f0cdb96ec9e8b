models:
  - name: churn_issued_assignments
    description: >
      The send list: one row per customer to contact in the latest issued round, less anyone who may
      no longer be contacted. Build this model alone to refresh it.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_issued_assignments_grain
          arguments:
            columns: [send_id]
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The decision date.
      - name: treatment
        data_type: text
        description: What to give.
      - name: reason
        data_type: text
        description: Why, in a few words; docs/rounds.md lists them.
      - name: priority
        data_type: integer
        description: Order in which to work down the treated, from 1; those taken off leave gaps.
      - name: sampled_uplift
        data_type: double precision
        description: The posterior draw on which the treatment was chosen.
      - name: expected_uplift
        data_type: double precision
        description: Posterior mean of the change in the probability of staying.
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
        description: Always true.
      - name: send_id
        data_type: text
        description: A key that stays the same in every rebuild, so that a row is sent once.
      - name: send_by
        data_type: date
        description: The last day on which a contact counts as delivering this round.
      - name: is_delivered
        data_type: boolean
        description: Whether the contacts input shows it delivered; null without that input.
