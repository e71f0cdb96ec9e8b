unit_tests:
  - name: active_window_is_half_open_and_nets_returns
    model: churn_active_clients
    config: &only_in_the_demo
      enabled: "{{ (project_name == 'churn_bandit' and not var('churn_inputs', none)) | as_bool }}"
    overrides: &one_month
      vars: {churn_window_months: 1, churn_window_days: null, churn_active_amount: 30}
    given:
      - input: ref('churn_reference_dates')
        rows:
          - {reference_date: 2024-03-31}
      - input: ref('churn_timeline_checks')
        rows: []
      - input: ref('churn_first_seen')
        format: csv
        rows: |
          customer_id,first_seen_date
          on the clamped start,2024-01-01
          just before it,2024-01-01
          last second,2024-01-01
          on the date,2024-01-01
          returned some,2024-01-01
      - input: ref('churn_events')
        format: csv
        rows: |
          customer_id,event_at,amount,is_purchase,is_return
          on the clamped start,2024-02-29 00:00:00,30,true,false
          just before it,2024-02-28 23:59:59,30,true,false
          last second,2024-03-30 23:59:59,31,true,false
          on the date,2024-03-31 00:00:00,30,true,false
          returned some,2024-03-10 12:00:00,40,true,false
          returned some,2024-03-11 12:00:00,-10.01,false,true
    expect:
      rows:
        - {customer_id: on the clamped start, total_bought: 30}
        - {customer_id: last second, total_bought: 31}

  - name: outcome_window_is_half_open_and_a_return_is_no_purchase
    model: churn_past_outcomes
    config: *only_in_the_demo
    overrides: *one_month
    given:
      - input: ref('churn_observations')
        rows: []
      - input: ref('churn_subscriptions')
        rows: []
      - input: ref('churn_past_points')
        format: csv
        rows: |
          decision_id,purpose,customer_id,reference_date,window_start,window_end,is_closed
          1,snapshot,first second,2024-01-31,2024-01-31,2024-02-29,true
          2,snapshot,last second,2024-01-31,2024-01-31,2024-02-29,true
          3,snapshot,too late,2024-01-31,2024-01-31,2024-02-29,true
          4,snapshot,only returned,2024-01-31,2024-01-31,2024-02-29,true
          5,snapshot,still open,2024-02-29,2024-02-29,2024-03-29,false
          6,campaign,first second,2024-01-31,2024-02-01,2024-03-01,true
      - input: ref('churn_events')
        format: csv
        rows: |
          customer_id,event_at,is_purchase
          first second,2024-01-31 00:00:00,true
          last second,2024-02-28 23:59:59,true
          too late,2024-02-29 00:00:00,true
          only returned,2024-02-10 00:00:00,false
    expect:
      rows:
        - {decision_id: 1, churned: 0}
        - {decision_id: 2, churned: 0}
        - {decision_id: 3, churned: 1}
        - {decision_id: 4, churned: 1}
        - {decision_id: 6, churned: 1}

  - name: reference_dates_keep_to_month_ends_without_drifting
    model: churn_reference_dates
    config: *only_in_the_demo
    overrides: *one_month
    given:
      - input: ref('churn_feed_gaps')
        rows: []
      - input: ref('churn_run')
        rows:
          - reference_date: 2024-03-31
            data_start: 2023-11-30
            data_end: 2024-03-31
            known_until: 2024-03-29
    expect:
      format: csv
      rows: |
        reference_date,window_end,is_closed,is_for_training
        2024-03-31,2024-04-30,false,false
        2024-02-29,2024-03-29,true,true
        2024-01-31,2024-02-29,true,true
        2023-12-31,2024-01-31,true,true
