models:
  - name: churn_rates
    description: >
      One row per past reference date with a closed window: the churn rate as it happened, campaigns
      included.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_rates_grain
          arguments:
            columns: [reference_date]
            nullable: [reference_date]
    columns:
      - name: reference_date
        data_type: date
        description: The date; null for a prepared table without dates.
      - name: customers
        data_type: integer
        description: Active customers at that date.
      - name: churn_rate
        data_type: double precision
        description: Share who churned in the window from that date on.
      - name: churn_rate_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: churn_rate_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: deliberate_rate
        data_type: double precision
        description: The part of churn_rate that treatments aim at; all of it without an end_reason.
      - name: incidental_rate
        data_type: double precision
        description: The part due to circumstances, such as moving away.
      - name: involuntary_rate
        data_type: double precision
        description: The part that the business ended, such as for non-payment.
