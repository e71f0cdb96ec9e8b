models:
  - name: churn_type_pickup
    description: >
      One row per treatment, ranking, type and decile: how fast a ranking reaches each type among
      today's customers (a sample of 100,000, if there are more), by the model's beliefs.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_type_pickup_grain
          arguments: {columns: [treatment, ranking, customer_type, decile]}
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: ranking
        data_type: text
        description: uplift or churn risk.
      - name: customer_type
        data_type: text
        description: As in churn_customer_types.
      - name: decile
        data_type: integer
        description: 1 is the tenth ranked highest.
      - name: targeted_share
        data_type: double precision
        description: Share of customers treated down to this decile.
      - name: share_reached
        data_type: double precision
        description: Share of the type's expected members reached by then; null if there are none.
