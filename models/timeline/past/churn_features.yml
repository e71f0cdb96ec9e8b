models:
  - name: churn_features
    description: >
      One row per active client and reference date, as of the last training. A feature whose input column is absent is left
      out.
    data_tests:
      - churn_grain:
          name: churn_features_grain
          arguments: {columns: [customer_id, reference_date]}
    columns:
      - name: customer_id
        description: The customer, as text.
      - name: reference_date
        description: The date that the row speaks of; only what came before it is known.
      - name: products_seen
        description: Events that name a product, purchases included, in the window.
      - name: products_seen_trend
        description: >
          products_seen over the last month as a share of the window; null if that is not above 0.
      - name: distinct_products
        description: Different products seen or bought, in the window.
      - name: distinct_products_trend
        description: >
          distinct_products over the last month as a share of the window; null if that is not above
          0.
      - name: distinct_categories_0
        description: Different level-0 categories seen or bought, in the window.
      - name: distinct_categories_0_trend
        description: >
          distinct_categories_0 over the last month as a share of the window; null if that is not
          above 0.
      - name: distinct_categories_1
        description: Different level-1 categories seen or bought, in the window.
      - name: distinct_categories_1_trend
        description: >
          distinct_categories_1 over the last month as a share of the window; null if that is not
          above 0.
      - name: distinct_categories_2
        description: Different level-2 categories seen or bought, in the window.
      - name: distinct_categories_2_trend
        description: >
          distinct_categories_2 over the last month as a share of the window; null if that is not
          above 0.
      - name: distinct_sellers
        description: Different sellers seen or bought from, in the window.
      - name: distinct_sellers_trend
        description: >
          distinct_sellers over the last month as a share of the window; null if that is not above
          0.
      - name: amount_bought
        description: Spend less returns, in the window.
      - name: amount_bought_trend
        description: >
          amount_bought over the last month as a share of the window; null if that is not above 0.
      - name: items_bought
        description: Items bought less items returned, in the window.
      - name: items_bought_trend
        description: >
          items_bought over the last month as a share of the window; null if that is not above 0.
      - name: purchases
        description: Orders, or days with a purchase where there is no order_id, in the window.
      - name: purchases_trend
        description: >
          purchases over the last month as a share of the window; null if that is not above 0.
      - name: lifetime_amount
        description: All spend less returns before the date.
      - name: lifetime_purchases
        description: All purchases before the date.
      - name: tenure_days
        description: Days since the first event.
      - name: amount_per_day
        description: lifetime_amount per day of tenure.
      - name: purchases_per_day
        description: lifetime_purchases per day of tenure.
      - name: days_since_last_purchase
        description: Days since the last purchase.
      - name: days_since_last_event
        description: Days since the last event of any type.
      - name: usual_purchase_gap_days
        description: Mean gap between days with a purchase; null until there are two.
      - name: earlier_contacts
        description: Days before the date on which the customer was contacted.
      - name: days_since_last_contact
        description: Days since the last contact; null if there was none.
      - name: subscription_tenure_days
        description: Days since the first subscription started.
      - name: monthly_price
        description: >
          The summed price of the subscriptions in force. For the first three months of a free
          period, the price before it stands in.
      - name: days_to_contract_end
        description: Days until the first of their contracts ends; negative once it has.
      - name: earlier_lapses
        description: Times that the customer was left without a subscription.
      - name: has_given_notice
        description: 1 if every subscription in force is under notice.
