# The columns of an assignment, and so the log's format, are declared here alone. A later format may
# only add columns to the log, which are null in earlier rows.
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
          arguments: {columns: [customer_id]}
      - churn_holds:
          name: churn_assignments_are_possible
          arguments:
            condition: assignment_probability > 0 and assignment_probability <= 1 + 1e-9
    columns:
      - &customer_id
        name: customer_id
        data_type: text
        description: The customer, as text.
      - &reference_date
        name: reference_date
        data_type: date
        description: The decision date.
      - &treatment
        name: treatment
        data_type: text
        description: What to give, or the control name for nothing.
      - &reason
        name: reason
        data_type: text
        description: Why, in a few words; docs/rounds.md lists them.
      - &priority
        name: priority
        data_type: integer
        description: Order in which to work down the treated, from 1; null for control.
      - &sampled_uplift
        name: sampled_uplift
        data_type: double precision
        description: The posterior draw on which the treatment was chosen; 0 for control.
      - &expected_uplift
        name: expected_uplift
        data_type: double precision
        description: Posterior mean of the change in the probability of staying; 0 for control.
      - &expected_cost
        name: expected_cost
        data_type: double precision
        description: Fixed cost plus the expected cost of what is paid only if retained.
      - &expected_net_value
        name: expected_net_value
        data_type: double precision
        description: expected_uplift times lifetime_value, less expected_cost.
      - &assignment_probability
        name: assignment_probability
        data_type: double precision
        description: >
          The chance that this customer got this treatment, given holdout status and eligibility.
      - &arm_probabilities
        name: arm_probabilities
        data_type: text
        description: The same for every arm, as a JSON object with control first.
      - &is_holdout
        name: is_holdout
        data_type: boolean
        description: Whether the customer belongs to the group that is never treated.
      - &is_resting
        name: is_resting
        data_type: boolean
        description: >
          Whether later rounds leave the customer alone through the cooldown, as treated or as a
          comparison.
      - &control_rest_probability
        name: control_rest_probability
        data_type: double precision
        description: The chance that the customer rests if given control.
      - &lifetime_value
        name: lifetime_value
        data_type: double precision
        description: What the customer was taken to be worth.
      - &window_revenue
        name: window_revenue
        data_type: double precision
        description: The customer's revenue in one window, on which a discount is worked out.
      - &marginal_value_of_budget
        name: marginal_value_of_budget
        data_type: double precision
        description: >
          Expected net value of one more unit of budget; the same on every row of a round.
      - &learning_cost
        name: learning_cost
        data_type: double precision
        description: >
          Expected profit given up against the best plan, counting the budget and capacity used.
      - &retention_if_untreated
        name: retention_if_untreated
        data_type: double precision
        description: The chance of staying if left alone, as believed when deciding.
      - &programme_probability
        name: programme_probability
        data_type: double precision
        description: The chance of any treatment; in the holdout, the chance outside it.
      - &is_issued
        name: is_issued
        data_type: boolean
        description: True once the round is in the log; false in a preview.

  - name: churn_assignment_log
    description: >
      One row per customer and issued round, withdrawn ones included: a whole copy of the ledger,
      which no dbt node owns. Back this table up; restoring it restores the ledger.
    data_tests:
      - churn_grain:
          name: churn_assignment_log_grain
          arguments: {columns: [customer_id, reference_date, issue_number]}
    columns: [
      *customer_id, *reference_date, *treatment, *reason, *priority, *sampled_uplift,
      *expected_uplift, *expected_cost, *expected_net_value, *assignment_probability,
      *arm_probabilities, *is_holdout, *is_resting, *control_rest_probability, *lifetime_value,
      *window_revenue, *marginal_value_of_budget, *learning_cost, *retention_if_untreated,
      *programme_probability, *is_issued,
      {name: issued_at, data_type: timestamp, description:
        "When the issuing run started, in UTC."},
      {name: settings, data_type: text, description:
        "The settings that made the round, as JSON."},
      {name: product_version, data_type: text, description:
        "The version of churn_bandit that made the round."},
      {name: format_version, data_type: integer, description:
        "The layout of this row."},
      {name: is_demo, data_type: boolean, description:
        "Whether the round was issued on the simulated demo."},
      {name: issue_number, data_type: integer, description:
        "1, or higher for a date that was issued again after a withdrawal."},
      {name: fit_id, data_type: text, description:
        "Names the fit that the round was decided with; null in format 1."},
      {name: treatment_terms, data_type: text, description:
        "Every open treatment's cost, cost_if_retained, discount_rate, capacity and restriction,
        as JSON; null in format 1."},
      {name: was_in_customers, data_type: boolean, description:
        "Whether the customers input had a row for them; null in format 1."},
      {name: withdrawn_at, data_type: timestamp, description:
        "When the round was withdrawn, in UTC; null while it stands."},
      {name: erased_at, data_type: timestamp, description:
        "When the customer was erased, in UTC."},
      {name: erased_digests, data_type: text, description:
        "On one row of the log, whoever's it is: the digests of all erased ids, so that a backup
        holds them."},
    ]

  - name: churn_issued_assignments
    description: >
      The send list: one row per customer to contact in the latest issued round, less anyone who may
      no longer be contacted. Build this model alone to refresh it.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_issued_assignments_grain
          arguments: {columns: [send_id]}
    columns: [
      *customer_id, *reference_date, *treatment, *reason, *priority, *sampled_uplift,
      *expected_uplift, *expected_cost, *expected_net_value, *assignment_probability,
      *arm_probabilities, *is_holdout, *is_resting, *control_rest_probability, *lifetime_value,
      *window_revenue, *marginal_value_of_budget, *learning_cost, *retention_if_untreated,
      *programme_probability, *is_issued,
      {name: send_id, data_type: text, description:
        "A key that stays the same in every rebuild, so that a row is sent once."},
      {name: send_by, data_type: date, description:
        "The last day on which a contact counts as delivering this round."},
      {name: is_delivered, data_type: boolean, description:
        "Whether the contacts input shows it delivered; null without that input."},
    ]
