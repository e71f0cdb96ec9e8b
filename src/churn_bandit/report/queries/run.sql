select
    min(reference_date) as reference_date,
    count(*) filter (where reason <> 'already churned') as customers,
    bool_or(is_issued) as is_issued,
    bool_or(reason = 'pilot') as is_pilot,
    (select bool_or(is_demo) from {{ ref('churn_bandit', 'churn_settings') }}) as is_demo,
    (
        select coalesce(sum(churn_probability), 0)
        from {{ ref('churn_bandit', 'churn_scores') }}
        inner join {{ ref('churn_bandit', 'churn_assignments') }} using (customer_id)
        where reason <> 'already churned'
    ) as expected_churners,
    (select min(settings) from {{ ref('churn_bandit', 'churn_score_settings') }}) as settings,
    (select min(data_until) - 1 from {{ ref('churn_bandit', 'churn_score_settings') }}) as last_day,
    exists (
        select 1 from {{ ref('churn_bandit', 'churn_diagnostics') }}
        where metric = 'share_estimated' and value > 0
            and treatment in (select treatment from {{ ref('churn_bandit', 'churn_treatment_effects') }})
    ) as has_estimated_propensities,
    not exists (
        select plan_id from {{ ref('churn_bandit', 'churn_policy_values') }}
        except
        select basis || terms_digest from {{ ref('churn_bandit', 'churn_preview') }}
    ) and not exists (
        select 1
        from {{ ref('churn_bandit', 'churn_assignment_log') }} as logged
        inner join {{ ref('churn_bandit', 'churn_round') }} as this_round
            on logged.reference_date = this_round.reference_date
        where logged.withdrawn_at is null and logged.settings <> this_round.settings
    ) as is_graded
from {{ ref('churn_bandit', 'churn_assignments') }}
