seeds:
  - name: churn_demo_treatments
    description: One row per treatment that the demo starts with.
    config:
      enabled: "{{ (project_name == 'churn_bandit' and not var('churn_inputs', none)) | as_bool }}"
