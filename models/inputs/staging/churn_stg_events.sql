{{ churn_stage('events') }}
