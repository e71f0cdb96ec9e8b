models:
  - name: churn_customer_types
    description: >
      One row per customer and treatment. No one's type can be observed: the shares assume that a
      treatment never both helps and harms customers who look alike.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_customer_types_grain
          arguments: {columns: [customer_id, treatment]}
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The decision date.
      - name: treatment
        data_type: text
        description: The treatment.
      - name: customer_type
        data_type: text
        description: >
          persuadable or sleeping dog if 90% sure that the treatment helps or harms; otherwise sure
          thing or lost cause, by whether staying is more likely than not.
      - name: persuadable
        data_type: double precision
        description: Chance of staying only if treated.
      - name: sure_thing
        data_type: double precision
        description: Chance of staying either way.
      - name: lost_cause
        data_type: double precision
        description: Chance of leaving either way.
      - name: sleeping_dog
        data_type: double precision
        description: Chance of staying only if left alone.
