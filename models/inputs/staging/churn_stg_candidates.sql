{{ churn_stage('candidates') }}
