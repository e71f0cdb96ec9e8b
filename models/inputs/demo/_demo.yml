models:
  - name: churn_demo_events
    description: One row per simulated page view, purchase or return.
    config: &only_in_the_demo
      enabled: "{{ (project_name == 'churn_bandit' and not var('churn_inputs', none)) | as_bool }}"
  - name: churn_demo_products
    description: One row per simulated product.
    config: *only_in_the_demo
  - name: churn_demo_contacts
    description: One row per simulated contact. Past marketers aimed at customers who had gone quiet.
    config: *only_in_the_demo
  - name: churn_demo_truth
    description: >
      One row per simulated customer and treatment: the true effect at the end of the log.
      For grading only; no model reads it.
    config: *only_in_the_demo
  - name: churn_demo_clock
    description: One row, with the day that the simulation is played up to, at most 2027-01-01.
    config: *only_in_the_demo
  - name: churn_demo_sends
    description: One row per contact in the demo's issued rounds. The simulator delivers those of 2026.
    config: *only_in_the_demo
  - name: churn_demo_catalogue
    description: One row per treatment on offer. A gift joins in March 2026.
    config: *only_in_the_demo
