{{ churn_stage('eligibility') }}
