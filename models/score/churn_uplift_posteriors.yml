models:
  - name: churn_uplift_posteriors
    description: >
      One row per customer and treatment other than control: what the treatment would change.
    data_tests:
      - churn_grain:
          name: churn_uplift_posteriors_grain
          arguments: {columns: [customer_id, reference_date, treatment]}
      - churn_holds:
          name: churn_uplift_posteriors_keep_retention_a_probability
          arguments:
            condition: retention_if_untreated + uplift_mean between -1e-9 and 1 + 1e-9
    columns:
      - name: customer_id
        description: The customer, as text.
      - name: reference_date
        description: The decision date.
      - name: treatment
        description: The treatment, retired ones included.
      - name: uplift_mean
        description: Expected change in the probability of staying. Positive is good.
      - name: uplift_sd
        description: Posterior standard deviation of that change.
      - name: uplift_lower
        description: Lower end of the 90% interval.
      - name: uplift_upper
        description: Upper end of the 90% interval.
      - name: probability_positive
        description: Posterior probability that the treatment helps.
      - name: retention_if_untreated
        description: >
          One less churn_scores.churn_probability, moved only where a treatment's uplift would carry
          it past 0 or 1. Where some churn is not deliberate, such as a failed payment, the two differ:
          like uplift, this counts deliberate churn alone.
      - name: has_overlap
        description: >
          False where customers like this one never, or always, got the treatment; the posterior is
          then wide.
      - name: segment
        description: The customer's segment in churn_uplift_segments for this treatment.
      - name: fit_id
        description: The stored fit that gave this row.
      - name: learnable_sd
        description: The part of uplift_sd that the next few rounds could remove.
      - name: treated_decisions
        description: How many customers given this treatment the fit learnt from.
