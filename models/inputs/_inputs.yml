models:
  - name: churn_input_checks
    description: >
      One row per fault in the inputs. Any row stops the run, so the table is always empty.
    data_tests:
      - churn_grain:
          name: churn_input_checks_grain
          arguments:
            columns: [problem]

  - name: churn_events
    description: >
      One row per usable event, with its categories and value. Identical lines are kept, as people
      do buy the same thing twice.
    data_tests:
      - churn_holds:
          name: churn_events_are_dated
          arguments:
            condition: customer_id is not null and event_at is not null

  - name: churn_arms
    description: One row per treatment in the catalogue or the history, and one for control.
    data_tests:
      - churn_grain:
          name: churn_arms_grain
          arguments:
            columns: [treatment_key]

  - name: churn_contacts
    description: One row per customer and day on which they were contacted, or listed as a control.
    data_tests:
      - churn_grain:
          name: churn_contacts_grain
          arguments:
            columns: [customer_id, contact_date]

  - name: churn_observations
    description: >
      One row per decision of a prepared table, with an id and the canonical treatment name.
    data_tests:
      - churn_holds:
          name: churn_observations_are_identified
          arguments:
            condition: customer_id is not null

  - name: churn_customers
    description: One row per customer of the customers input, as of the decision date.
    data_tests:
      - churn_grain:
          name: churn_customers_grain
          arguments:
            columns: [customer_id]

  - name: churn_subscriptions
    description: >
      One row per subscription, with how long it was in force and whether its end left the customer
      without any.
    data_tests:
      - churn_holds:
          name: churn_subscriptions_have_started
          arguments:
            condition: customer_id is not null and started_at is not null

  - name: churn_own_features
    description: One row per customer and moment from which the user's own features were known.
    data_tests:
      - churn_grain:
          name: churn_own_features_grain
          arguments:
            columns: [customer_id, valid_from]
