models:
  - name: churn_save_persistence
    description: >
      One row per window since a contact: what saved customers spent in it, as a share of what
      look-alikes who stayed anyway did. Empty without a log of revenue.
    data_tests:
      - churn_grain: {name: churn_save_persistence_grain, arguments: {columns: [window_number]}}
    columns:
      - name: window_number
        description: 1 for the window that the contact opens.
      - name: stayer_revenue
        description: What those who stay through the first window spend in this one, relative to it.
      - name: share
        description: As measured on past campaigns; null if they cannot show it yet.
      - name: share_lower
        description: Lower end of its 90% interval.
      - name: share_upper
        description: Upper end of its 90% interval.
      - name: share_used
        description: >
          What lifetime values use: one figure for the first window and one for all later ones, each
          weighed against a prior.
      - name: share_used_sd
        description: Its posterior standard deviation.
