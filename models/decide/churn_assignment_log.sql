{{ config(materialized='churn_ledger_copy', pre_hook='{{ churn_bandit.churn_keep_log() }}') }}

select {{ churn_log_columns() | join(', ') }}  -- noqa: LT05
from {{ churn_own_log().ledger if execute else this }}
