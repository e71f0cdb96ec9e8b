seeds:
  - name: churn_demo_treatments
    description: One row per treatment in the demo's catalogue.
    config:
      enabled: "{{ (project_name == 'churn_bandit' and not var('churn_inputs', none)) | as_bool }}"
