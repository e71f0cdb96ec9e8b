models:
  - name: churn_customer_values
    description: >
      One row per customer at the decision date: what keeping them is worth.
    data_tests:
      - churn_grain:
          name: churn_customer_values_grain
          arguments: {columns: [customer_id, reference_date]}
    columns:
      - name: customer_id
        description: The customer, as text.
      - name: reference_date
        description: The decision date.
      - name: lifetime_value
        description: >
          Discounted margin over at most three years, or your own figure; null if unknown.
      - name: value_source
        description: >
          supplied (your column), margin (churn_margin_rate) or default (churn_default_value).
      - name: window_revenue
        description: >
          Revenue expected in the coming window if they stay, on which discounts are worked out.
