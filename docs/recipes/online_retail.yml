churn_inputs:
  events: data/online_retail.csv.gz
churn_columns:
  events:
    customer_id: CustomerID
    event_at: InvoiceDate
    order_id: InvoiceNo
    product_id: StockCode
    unit_price: UnitPrice
churn_margin_rate: 0.3
