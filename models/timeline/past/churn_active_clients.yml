models:
  - name: churn_active_clients
    description: >
      One row per customer and reference date at which they were active. Empty for a prepared table.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_active_clients_grain
          arguments: {columns: [customer_id, reference_date]}
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The date that the row speaks of; only what came before it is known.
      - name: total_bought
        data_type: double precision
        description: >
          Spend less returns in the window before the date, or one window at the subscribed price.
