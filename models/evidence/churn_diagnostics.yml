models:
  - name: churn_diagnostics
    description: >
      One row per stage, metric, treatment and subject: how far the fits can be trusted.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_diagnostics_grain
          arguments:
            columns: [stage, metric, treatment, subject]
            nullable: [treatment, subject]
    columns:
      - name: stage
        data_type: text
        description: features, risk, propensity or uplift.
      - name: metric
        data_type: text
        description: What is measured; docs/diagnostics.md lists them.
      - name: treatment
        data_type: text
        description: The arm measured, if any.
      - name: subject
        data_type: text
        description: The learner, feature or fit measured, if any.
      - name: value
        data_type: double precision
        description: The measurement.
      - name: note
        data_type: text
        description: A plain-words remark, where one is needed. At the stage `features`, it is said of `subject`.
