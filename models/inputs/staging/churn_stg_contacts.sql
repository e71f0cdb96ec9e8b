{{ churn_stage('contacts') }}
