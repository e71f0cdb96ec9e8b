models:
  - name: churn_verdict
    description: >
      One row: how far the plan in churn_policy_values can be trusted, by what closed rounds other
      than pilots earned where that is clear, and else by the replay.
    data_tests:
      - churn_grain: {name: churn_verdict_grain, arguments: {columns: [tone]}}
    columns:
      - name: tone
        description: good, mixed or poor.
      - name: answer
        description: Whether to trust the plan, in a word or two.
      - name: reason
        description: Why.
      - name: advice
        description: What to do about it; empty if nothing.
