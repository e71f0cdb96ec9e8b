{{ churn_stage('observations') }}
