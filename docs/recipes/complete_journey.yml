churn_inputs:
  events: data/transactions.parquet
  products: data/products.parquet
  contacts: data/contacts.parquet
  treatments: docs/recipes/complete_journey_treatments.csv
churn_columns:
  events:
    customer_id: household_id
    event_at: transaction_timestamp
    order_id: basket_id
    seller_id: store_id
    amount: sales_value
  products: {category_0: department, category_1: product_category, category_2: product_type}
churn_window_months: 1
churn_margin_rate: 0.25
churn_budget: 500
