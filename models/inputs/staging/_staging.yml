models:
  - name: churn_settings
    description: >
      One row: the settings that reading the inputs depends on. All are checked here.
    data_tests:
      - churn_grain: {name: churn_settings_grain, arguments: {columns: [settings]}}

  - name: churn_setting_checks
    description: Stops on a mistyped var, or on a library of another version.

  - name: churn_files
    description: >
      One row per input that is a CSV file. Each is loaded into a table churn_file_<input>, with
      its numbers and dates spelt the plain way.

  - name: churn_stg_events
    description: One row per row of the events input, under our names and types.

  - name: churn_stg_products
    description: One row per row of the products input, under our names and types.

  - name: churn_stg_contacts
    description: One row per row of the contacts input, under our names and types.

  - name: churn_stg_treatments
    description: One row per row of the treatments input, under our names and types.

  - name: churn_stg_customers
    description: One row per row of the customers input, under our names and types.

  - name: churn_stg_observations
    description: One row per row of the observations input, under our names and types.

  - name: churn_stg_candidates
    description: One row per row of the candidates input, under our names and types.

  - name: churn_stg_subscriptions
    description: One row per row of the subscriptions input, under our names and types.

  - name: churn_stg_features
    description: One row per row of the features input, under our names and types.

  - name: churn_subscription_states
    description: One row per subscription and end that the input gives it.
    data_tests:
      - churn_grain:
          name: churn_subscription_states_grain
          arguments: {columns: [customer_id, started_at, plan_key, ended_at], nullable: [ended_at]}

  - name: churn_input_checks
    description: One row per fault in the inputs. Any row stops the run.

  - name: churn_shared_ids
    description: One row per id that buys far too often to be one customer, such as a till's guest.

  - name: churn_reloaded_visits
    description: One row per event type, customer and moment in a stretch that was loaded again.

  - name: churn_observation_copies
    description: >
      One row per different row of a prepared table without ids: how often it occurs, and how many
      customers that stands for.

  - name: churn_events
    description: >
      One row per usable event, with its categories and value. Retries and reloads count once, but
      a chance repeat is kept, as people do buy the same thing twice.
    data_tests:
      - churn_holds:
          name: churn_events_are_dated
          arguments: {condition: customer_id is not null and event_at is not null}

  - name: churn_subscriptions
    description: >
      One row per subscription, with how long it was in force and whether its end left the customer
      without any.
    data_tests:
      - churn_holds:
          name: churn_subscriptions_have_started
          arguments: {condition: customer_id is not null and started_at is not null}

  - name: churn_first_seen
    description: One row per customer ever seen.
    data_tests:
      - churn_grain: {name: churn_first_seen_grain, arguments: {columns: [customer_id]}}

  - name: churn_feed_days
    description: One row per feed and day with rows, and whether it has a usual share of them.
    data_tests:
      - churn_grain: {name: churn_feed_days_grain, arguments: {columns: [feed, feed_date]}}

  - name: churn_billing_lag
    description: One row, which says whether use went on after subscriptions stopped starting.
    data_tests:
      - churn_grain: {name: churn_billing_lag_grain, arguments: {columns: [is_lagging]}}

  - name: churn_feeds
    description: One row per feed, with where it ends and how long it may be silent.
    data_tests:
      - churn_grain: {name: churn_feeds_grain, arguments: {columns: [feed]}}
