models:
  - name: churn_gain_curves
    description: >
      One row per treatment, ranking and decile: cumulative gain, and predicted against observed
      uplift, out of sample.
    data_tests:
      - churn_grain:
          name: churn_gain_curves_grain
          arguments: {columns: [treatment, ranking, decile]}
    columns:
      - name: treatment
        description: The treatment.
      - name: ranking
        description: uplift or churn risk.
      - name: decile
        description: 1 is the tenth ranked highest.
      - name: targeted_share
        description: Share of customers treated down to this decile.
      - name: gain
        description: Customers saved by treating that share, per customer of the whole population.
      - name: gain_lower
        description: Lower end of its 90% interval.
      - name: gain_upper
        description: Upper end of its 90% interval.
      - name: random_gain
        description: The same for a random order.
      - name: auuc
        description: Area between the whole curve and the random line; the same on each of its rows.
      - name: auuc_lower
        description: Lower end of its 90% interval.
      - name: auuc_upper
        description: Upper end of its 90% interval.
      - name: predicted_uplift
        description: Mean predicted uplift in this decile alone.
      - name: observed_uplift
        description: Doubly robust effect in this decile alone.
      - name: observed_uplift_lower
        description: Lower end of its 90% interval.
      - name: observed_uplift_upper
        description: Upper end of its 90% interval.
      - name: note
        description: Why a figure is null.
