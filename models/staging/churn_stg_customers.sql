{{ churn_stage('customers') }}
