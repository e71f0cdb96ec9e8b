models:
  - name: churn_settings
    description: >
      One row: every setting in force, checked before any other work.
    data_tests:
      - churn_grain:
          name: churn_settings_grain
          arguments:
            columns: [settings]

  - name: churn_stg_events
    description: >
      One row per row of the events input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_products
    description: >
      One row per row of the products input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_contacts
    description: >
      One row per row of the contacts input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_treatments
    description: >
      One row per row of the treatments input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_customers
    description: >
      One row per row of the customers input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_observations
    description: >
      One row per row of the observations input, under our names and types; empty if there is no
      such input. Repeats are dealt with downstream.

  - name: churn_stg_candidates
    description: >
      One row per row of the candidates input, under our names and types; empty if there is no such
      input. Repeats are dealt with downstream.

  - name: churn_stg_eligibility
    description: >
      One row per row of the eligibility input, under our names and types; empty if there is no such
      input.

  - name: churn_stg_subscriptions
    description: >
      One row per row of the subscriptions input, under our names and types; empty if there is no
      such input. Repeats are dealt with downstream.

  - name: churn_stg_features
    description: >
      One row per row of the features input, under our names and types; empty if there is no
      such input. Repeats are dealt with downstream.
