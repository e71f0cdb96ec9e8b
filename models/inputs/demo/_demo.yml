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
