models:
  - name: churn_gain_curves
    description: >
      One row per treatment, ranking and decile: cumulative gain, and predicted against observed
      uplift, out of sample.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_gain_curves_grain
          arguments:
            columns: [treatment, ranking, decile]
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: ranking
        data_type: text
        description: uplift or churn risk.
      - name: decile
        data_type: integer
        description: 1 is the tenth ranked highest.
      - name: targeted_share
        data_type: double precision
        description: Share of customers treated down to this decile.
      - name: gain
        data_type: double precision
        description: Customers saved by treating that share, per customer of the whole population.
      - name: gain_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: gain_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: random_gain
        data_type: double precision
        description: The same for a random order.
      - name: auuc
        data_type: double precision
        description: Area between the whole curve and the random line; the same on each of its rows.
      - name: auuc_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: auuc_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: predicted_uplift
        data_type: double precision
        description: Mean predicted uplift in this decile alone.
      - name: observed_uplift
        data_type: double precision
        description: Doubly robust effect in this decile alone.
      - name: observed_uplift_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: observed_uplift_upper
        data_type: double precision
        description: Upper end of its 90% interval.
      - name: note
        data_type: text
        description: Why a figure is null.
