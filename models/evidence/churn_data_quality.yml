models:
  - name: churn_data_quality
    description: >
      One row per input and kind of oddity found in it. No row of an input is left out without being
      counted here.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_data_quality_grain
          arguments: {columns: [input, issue]}
    columns:
      - name: input
        data_type: text
        description: The input.
      - name: issue
        data_type: text
        description: What was found.
      - name: handling
        data_type: text
        description: What was done about it.
      - name: row_count
        data_type: integer
        description: Rows affected.
      - name: example
        data_type: text
        description: One of the values.
