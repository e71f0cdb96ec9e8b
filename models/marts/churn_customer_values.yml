models:
  - name: churn_customer_values
    description: >
      One row per customer at the decision date: what they are worth if they stay.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_customer_values_grain
          arguments:
            columns: [customer_id, reference_date]
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The decision date.
      - name: lifetime_value
        data_type: double precision
        description: >
          Discounted margin over at most three years, or your own figure; null if unknown.
      - name: value_source
        data_type: text
        description: >
          supplied (your column), margin (churn_margin_rate) or default (churn_default_value).
      - name: window_revenue
        data_type: double precision
        description: Revenue in one window, on which margin and discounts are worked out.
